/* What reading some rows leaves behind. */
#pragma once

#include "checks/scan/hash_partitions.h"

#include <stdio.h>

typedef struct {
    int64_t rows;
    HashPartitions *entries;  /* a record for each row: see encoder.h */
    HashPartitions *measures; /* see tally.h */
} ScanOutput;

ScanOutput scan_output_empty(Spill *spill);
void scan_output_clear(ScanOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScanOutput, scan_output_clear)

/* Empties `other`, whose piles are sealed. */
void scan_output_absorb(ScanOutput *output, ScanOutput *other);

/* Both are false on any fault, and loading then leaves `harvest` partly filled. */
bool scan_output_save(const ScanOutput *output, FILE *file);
bool scan_output_load(ScanOutput *output, FILE *file);
