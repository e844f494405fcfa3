/* The reads that rules make of their own, on one side of a column plan. */
#pragma once

#include "checks/scan/scan.h"

typedef struct {
    ResourceBudget *budget;
    const Plan *plan;
    Side side;
} RuleReader;

/* Whether the side may evaluate rules itself: it is not set to be streamed, and its dialects have the SQL. */
bool rule_reader_uses_server(const RuleReader *reader);

/* Whether it does so, and is a cluster, from which at most max_stream_rows may be fetched. */
bool rule_reader_is_limited(const RuleReader *reader);

/* Fails if that many rows may not be fetched. */
MUST_CHECK bool rule_reader_check_limit(const RuleReader *reader, int64_t rows, GError **error);

/* Runs a query that gives one row of `width` counts, and adds them to `counts`. NULL adds nothing. */
MUST_CHECK bool rule_reader_add_counts(const RuleReader *reader, const Relation *relation, const Sql *sql, size_t width,
                                       int64_t *counts, GError **error);

MUST_CHECK bool rule_count_relation(ResourceBudget *budget, const Relation *relation, int64_t *rows, GError **error);
MUST_CHECK bool rule_reader_count_rows(const RuleReader *reader, int64_t *rows, GError **error);

/*
 * Shows the rows to `observer`, whose records go to `scan`. Of `narrowing`, which may be NULL, only `narrow`, `context`
 * and `ending` are used. A cluster must send `expected_rows`, unless that is COUNT_UNKNOWN.
 */
MUST_CHECK bool rule_reader_scan(const RuleReader *reader, const RowObserver *observer, const Pass *narrowing,
                                 int64_t expected_rows, SideScan *scan, GError **error);

/* Selects the plan's columns of no row, to see that the server takes the query. `condition` may be NULL. */
MUST_CHECK bool rule_reader_try(const RuleReader *reader, const char *condition, GError **error);
