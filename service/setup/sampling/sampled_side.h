/* Bounded reads of one side of a table. No error of a server is kept, since it may quote a value. For one thread. */
#pragma once

#include "checks/plan/relation.h"

typedef struct {
    guint shard;
    guint age;     /* at the target: by how many partitions its own is before the sampled one */
    Value cells[]; /* one for each column; NULL in those that are not sampled */
} SampledRow;

typedef struct {
    Side side;
    const TableSpec *spec;
    GPtrArray *relations; /* Relation */
    const DbTable *table; /* of the first shard */
    GTimeZone *zone;      /* in which its zoneless times are taken to be */
    const char *failure;  /* why it can be read no more, or NULL. Static */

    GPtrArray *openings; /* each array that `relations` has been */
    GPtrArray *results;  /* each array of rows */
    GPtrArray *rows;
    GStringChunk *bytes;
    size_t size;
    bool knows_size;
    bool is_small;
} SampledSide;

typedef struct {
    const GArray *partition; /* PartitionColumn, or NULL */
    Partition day;           /* for `partition` and for placeholders */
    const char *condition;   /* SQL with placeholders, or NULL */
    const Sql *keys;         /* a further condition, or NULL */
    const DbColumn *order;
    bool descending;
    guint limit;   /* for all shards together, unless there are `keys` */
    bool optional; /* its failure is not the side's */

    /* If not NULL, this SQL is read in place of the column, and `*type` is set to what it gives. */
    const char *expression;
    const DbColumn *replaced;
    const DbType **type;
    int32_t utc_offset; /* of the session that computes it */
} SampleQuery;

typedef struct {
    GPtrArray *rows; /* SampledRow. The side owns the array; it is empty after a failure */
    bool complete;   /* no other row meets the conditions */
    bool failed;
} SampleResult;

/* Describes it. The source's `where` is not applied: a query has to give it as its `condition`. */
SampledSide *sampled_side_open(const TableSpec *spec, Side which, Partition day, GError **error);

/* Frees the rows, and keeps the description. */
void sampled_side_forget_rows(SampledSide *side);
void sampled_side_free(SampledSide *side);

/* For a side whose own SQL names a day: from now on that is `day`. */
void sampled_side_move_to(SampledSide *side, Partition day);

SampleResult sampled_side_read(SampledSide *side, const SampleQuery *query);

/* An empty array for rows, which the side owns. */
GPtrArray *sampled_side_new_rows(SampledSide *side);

bool sampled_side_has_index_on(const SampledSide *side, const DbColumn *column);

/* Whether a condition on the column, which may be NULL, is cheap: it has an index, or the table is small. */
bool sampled_side_can_search(SampledSide *side, const DbColumn *column);

/* False for a column that may not be read, or that is likely to be large. */
bool column_is_sampled(const DbColumn *column);

static inline const DbColumn *sampled_column(const SampledSide *side, guint position)
{
    return side->table->columns->pdata[position];
}

static inline const Relation *sampled_relation(const SampledSide *side)
{
    return side->relations->pdata[0];
}

static inline const SampledRow *sampled_row(const GPtrArray *rows, guint position)
{
    return rows->pdata[position];
}

/* The name of the SQL that it speaks, such as "mysql". */
const char *sampled_side_engine(const SampledSide *side);
