/* Queries that make the server read many rows to return a few: counts and totals. Each takes a reader slot. */
#pragma once

#include "checks/plan/relation.h"
#include "checks/scan/resource_budget.h"

typedef struct {
    const Sql *sql;
    size_t width;
    const DbType *const *types; /* as DbQuery.types */
    RowSink sink;
    void (*restart)(void *context); /* called before each attempt, to undo what `sink` did; may be NULL */
    void *context;
} SummaryQuery;

/* Takes a session from the relation's pool, and tries again after a transient failure. */
MUST_CHECK bool summary_query_run(ResourceBudget *budget, const Relation *relation, const SummaryQuery *query,
                                  GError **error);

MUST_CHECK bool summary_query_count(ResourceBudget *budget, const Relation *relation, const Sql *conditions,
                                    int64_t *rows, GError **error);

/* Selects the relation's inputs of no row, to see that the server takes the query. `condition` may be NULL. */
MUST_CHECK bool summary_query_try(ResourceBudget *budget, const Relation *relation, const char *condition,
                                  GError **error);
