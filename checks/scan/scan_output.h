/* The records that reading a slice, or a whole side, produces. */
#pragma once

#include "checks/scan/hash_partitions.h"

#include <stdio.h>

/* The sum of the rows' hashes, so that their order plays no part, and a repeated row does. */
typedef struct {
    uint64_t low;
    uint64_t high;
} PartitionDigest;

static inline void partition_digest_add(PartitionDigest *digest, uint64_t low, uint64_t high)
{
    digest->low += low;
    digest->high += high;
}

/* In hex. The caller frees it. */
char *partition_digest_text(PartitionDigest digest);

typedef struct {
    int64_t rows;
    PartitionDigest digest;   /* of the first pass, over all the columns that it reads */
    HashPartitions *entries;  /* a record for each row: see encoder.h */
    HashPartitions *measures; /* see accumulator.h */
    HashPartitions *observed; /* see row_observer.h */
    GArray *nulls;            /* int64_t by column, under CheckRequest.counts_nulls; empty if nothing was read */
} ScanOutput;

ScanOutput scan_output_empty(Spill *spill);
void scan_output_clear(ScanOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScanOutput, scan_output_clear)

/* Moves everything from `other`, which is sealed. */
void scan_output_absorb(ScanOutput *output, ScanOutput *other);

/* Both are false on any failure, and loading then leaves `output` partly filled. */
bool scan_output_save(const ScanOutput *output, FILE *file);
bool scan_output_load(ScanOutput *output, FILE *file);
