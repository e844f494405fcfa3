/* L1: one COUNT(*) for each relation. Sampling does not apply. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/resource_budget.h"

typedef struct {
    int64_t side[SIDES]; /* COUNT_UNKNOWN for a side with no relation */
    GTimeSpan elapsed[SIDES];
    int64_t *shards;
} Counts;

void counts_clear(Counts *counts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counts, counts_clear)

MUST_CHECK bool count_both_sides(ResourceBudget *budget, const Plan *plan, Counts *counts, GError **error);

/* The `method` of a result whose rows were only counted. */
const char *count_method_name(const CheckRequest *request);
