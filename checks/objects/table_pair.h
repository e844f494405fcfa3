/* What a table's check found out about its two sides, kept so that its objects pair as its rows did. */
#pragma once

#include "checks/plan/plan.h"

typedef struct {
    const TableSpec *spec;
    DbTable *table[SIDES]; /* without indexes. NULL if the check could not be planned, or the target has none */
    GHashTable *targets;   /* from the name of a source column to its target's */
    GHashTable *indexed;   /* the target's columns that an index begins with */
    bool has_query;        /* a side is a query, not a table */
    bool scans_target;     /* the check reads all the target's rows */
} TablePair;

TablePair *table_pair_new(const TableSpec *spec);
void table_pair_free(TablePair *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TablePair, table_pair_free)

/* A TablePair for each TableSpec. */
GPtrArray *table_pairs_new(const GPtrArray *specs);

/* For a PlanObserver, whose context is the TablePair. Of shards, it takes the first. */
void table_pair_see_plan(void *context, const Plan *plan);

/* The column of this name, exactly or else in any case; or NULL. */
const DbColumn *table_pair_column(const TablePair *pair, Side side, const char *name);

/* The target's column for a source's; or NULL. */
const char *table_pair_target_column(const TablePair *pair, const char *source_column);

bool table_pair_masks(const TablePair *pair, const char *target_column);
