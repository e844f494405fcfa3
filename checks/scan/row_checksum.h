/* The bucket and the checksum of a streamed row: those that the other side's server gives an equal row. */
#pragma once

#include "checks/plan/plan.h"

typedef struct {
    Side side; /* the one that is streamed */
    HashKind hash;
    uint32_t buckets;
    bool *uncleared; /* by bucket, once they are compared: whether its rows are matched one by one */
} ClientChecksums;

typedef struct {
    uint64_t value;
    uint32_t bucket;
} RowChecksum;

/* What a row that has no hash adds. It differs between the sides, so that the row's bucket is not cleared. */
static inline int checksum_of_unhashed_row(Side side)
{
    return side == SOURCE ? 1 : 2;
}

/* For one thread. */
typedef struct RowHasher RowHasher;

/* `codecs` are those that read the rows. */
RowHasher *row_hasher_new(const Plan *plan, const ClientChecksums *checksums, const GPtrArray *codecs);
void row_hasher_free(RowHasher *hasher);

/* Both arrays have the plan's columns, up to the measured ones. */
RowChecksum row_hasher_hash(RowHasher *hasher, const Value *row, const CanonicalValue *canonicals);
