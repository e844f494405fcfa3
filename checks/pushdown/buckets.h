/* Both sides' checksums, bucket by bucket. */
#pragma once

#include "checks/pushdown/checksum_plan.h"

typedef enum { BUCKET_CLEARED, BUCKET_STREAMED, BUCKET_UNREAD } BucketState;

typedef struct {
    int64_t rows[SIDES];
    Total balance; /* the source's checksum less the target's */
    BucketState state;
} Bucket;

/* What one relation's query gave. */
typedef struct {
    Side side;
    size_t relation;
    size_t width;
    GString *cells; /* packed values, row after row */
    GError *error;
} BucketRows;

typedef struct {
    const ChecksumPlan *checksum_plan;
    Bucket *buckets;
    GArray *results; /* BucketRows */
    GTimeSpan elapsed;

    /* Over all buckets. */
    int64_t rows[SIDES];
    Total checksum[SIDES];
    bool has_bad_checksum[SIDES]; /* one that is no number */
} Buckets;

/* From each side that hashes at its server. A bucket whose aggregates are not finite numbers is BUCKET_STREAMED. */
MUST_CHECK bool buckets_fetch(Buckets *buckets, ResourceBudget *budget, const ChecksumPlan *checksum_plan,
                              GError **error);
void buckets_clear(Buckets *buckets);

/* For a side that is streamed. */
void buckets_add_row(Buckets *buckets, Side side, RowChecksum checksum);

/* Once both sides are in: a bucket whose counts or checksums differ is BUCKET_STREAMED. */
void buckets_compare(Buckets *buckets);

/* Unpacks the next row, and gives its bucket; NULL after the last. `*offset` starts at 0. */
Bucket *buckets_next_row(const Buckets *buckets, const BucketRows *bucket_rows, size_t *offset, Value *row);

/* Adds `times` × a server's exact number. NULL adds nothing; false if it is no finite number. */
bool cell_add_to(Total *total, const Value *cell, int64_t times);
int64_t cell_count(const Value *cell);

/* Calls `take` with each aggregate of each cleared bucket. */
typedef void (*AggregateSink)(void *context, const BucketRows *bucket_rows, const Aggregate *aggregate,
                              const Value *row, const Value *cell);
void buckets_foreach_cleared(const Buckets *buckets, AggregateSink take, void *context);
