/* The SQL of pushdown. A cleared bucket has the same rows on both sides, so either side can give its aggregates. */
#pragma once

#include "checks/scan/accumulator.h"
#include "checks/scan/row_checksum.h"

typedef enum {
    AGGREGATE_NULL_KEYS,
    AGGREGATE_DISTINCT_KEYS,
    AGGREGATE_WATERMARK,
    AGGREGATE_SUM,
    AGGREGATE_SUMMED_ROWS,
    AGGREGATE_NULLS,
} AggregateKind;

typedef struct {
    AggregateKind kind;
    Side side;
    size_t position; /* the Watermark, or the sum */
    size_t column;
} Aggregate;

/* Each row of a bucket query starts with these, and goes on with that side's aggregates. */
enum { CELL_BUCKET, CELL_ROWS, CELL_CHECKSUM, FIXED_CELLS };

typedef struct {
    const Plan *plan;
    bool at_server[SIDES]; /* a side that is not is streamed, and its rows stand in for the aggregates */
    HashKind hash;
    uint32_t buckets;   /* a prime */
    GArray *aggregates; /* Aggregate */
    bool keys_are_unique;
    Side group_side; /* the one that can total groups exactly */
} ChecksumPlan;

static inline bool checksum_plan_is_mixed(const ChecksumPlan *checksum_plan)
{
    return checksum_plan->at_server[SOURCE] != checksum_plan->at_server[TARGET];
}

/* Chooses the aggregates. Returns why the check cannot be pushed down, or NULL; the caller frees it. */
char *checksum_plan_complete(ChecksumPlan *checksum_plan);

char *checksum_plan_bucket(const ChecksumPlan *checksum_plan, const Relation *relation);
Sql *checksum_plan_bucket_query(const ChecksumPlan *checksum_plan, Side side, const Relation *relation, size_t *width);

/* Rows of: the group's columns, its rows, and each sum with its count. */
Sql *checksum_plan_group_query(const ChecksumPlan *checksum_plan, const Relation *relation, const Sql *conditions,
                               size_t *width);
