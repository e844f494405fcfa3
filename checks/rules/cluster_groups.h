/* `unique` and `references` at a cluster, which groups the rows itself. Other servers are spared that work. */
#pragma once

#include "checks/rules/rule_reader.h"

/* Columns of a column plan. */
typedef struct {
    RuleReader reader;
    const GArray *columns; /* size_t */
} GroupedColumns;

/*
 * Counts the rows that repeat an earlier one's values; or with `parent`, those whose values it lacks. `*failing` is
 * COUNT_UNKNOWN if the cluster cannot tell: it is none, the two tables are not on one, or some values have no exact
 * SQL.
 */
MUST_CHECK bool cluster_count_failing(const GroupedColumns *own, const GroupedColumns *parent, int64_t *failing,
                                      GError **error);
