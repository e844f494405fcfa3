/* A rule that tests rows (rule_tests_rows()), with its columns found in a plan and its settings read as values. */
#pragma once

#include "checks/plan/plan.h"

/* Both ends belong to it. One that is CANONICAL_NULL is open. */
typedef struct {
    CanonicalKind kind;
    CanonicalValue min;
    CanonicalValue max;
} ValueInterval;

typedef struct {
    const Rule *rule;
    guint position;  /* among the table's rules */
    GArray *columns; /* size_t */
    bool is_masked;

    /* The first column's; but where that compares text and the rule is about numbers or times, one for those. */
    Comparison reading;
    bool reads_text_again;

    GArray *intervals;  /* ValueInterval, of `range` and `fresh`: a value is to lie in one of them */
    GArray *values;     /* CanonicalValue, in order */
    GPtrArray *storage; /* GString, for those */
} RowRule;

/* Holds RowRule, and frees them. */
GPtrArray *row_rules_new(void);

/* Whether the plan's first pass reads all of the rule's columns. */
bool row_rule_fits(const Plan *plan, const Rule *rule);

/* For a rule that fits. Fails if its settings do not suit the column's type. `now` is in Unix seconds. */
MUST_CHECK bool row_rules_add(GPtrArray *rules, const Plan *plan, guint position, int64_t now, GError **error);

/*
 * A column plan for the row rules that `wanted` marks by position, or for all if it is NULL. They are added to `rules`.
 * Only a plan for the target has the key.
 */
Plan *row_rules_plan(const Plan *whole, const bool *wanted, Side side, int64_t now, GPtrArray *rules, GError **error);

static inline size_t row_rule_column(const RowRule *rule, guint position)
{
    return g_array_index(rule->columns, size_t, position);
}

/* A time that a wall clock shows twice is kept in UTC; this gives what the clock showed. Others stay as they are. */
CanonicalValue row_rule_wall_time(const CanonicalValue *value, GTimeZone *zone);
