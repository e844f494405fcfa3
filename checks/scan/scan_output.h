/* The records that reading a slice, or a whole side, produces. */
#pragma once

#include "checks/scan/hash_partitions.h"

#include <stdio.h>

typedef struct {
    int64_t rows;
    HashPartitions *entries;  /* a record for each row: see encoder.h */
    HashPartitions *measures; /* see accumulator.h */
} ScanOutput;

ScanOutput scan_output_empty(Spill *spill);
void scan_output_clear(ScanOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScanOutput, scan_output_clear)

/* Moves everything from `other`, which is sealed. */
void scan_output_absorb(ScanOutput *output, ScanOutput *other);

/* Both are false on any failure, and loading then leaves `output` partly filled. */
bool scan_output_save(const ScanOutput *output, FILE *file);
bool scan_output_load(ScanOutput *output, FILE *file);
