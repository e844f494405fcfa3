/* Waivers of keys in a check that only counts. */
#pragma once

#include "checks/run/count.h"

/*
 * If the counts differ, counts the rows of the waived keys too, in one query for each relation. Sets the result's
 * `waived_gap` to how many more of them the source has, and notes the waivers.
 */
MUST_CHECK bool count_waived_keys(ResourceBudget *budget, const Plan *plan, const Counts *counts, TableResult *result,
                                  GError **error);
