/* What the two passes found: the input to grading, metrics and causes. */
#pragma once

#include "checks/match/key_diff.h"
#include "checks/verdict/examples.h"

typedef struct {
    const Plan *plan;
    RowCounts rows;
    int64_t graded[ROW_KINDS]; /* the differing rows that are neither in flight nor waived */
    KeyDiff key_diff;
    Measures measures;
    Examples examples;
    Classification classification;
    bool classified_all; /* every differing row was fetched again, not only a sample */
    bool looked_outside; /* see refetch_rows() */

    /* Above 1 if pushdown read only some of the differing buckets: multiply the counts by it to estimate the whole. */
    double extrapolation_factor;
} DiffEvidence;

/* The column of one of accumulator_width()'s sums, or NULL for the count of a group's rows. */
static inline const PlanColumn *evidence_summed(const DiffEvidence *evidence, size_t sum)
{
    const Plan *plan = evidence->plan;
    return plan->sums->len > 0 ? plan_column(plan, g_array_index(plan->sums, size_t, sum)) : NULL;
}
