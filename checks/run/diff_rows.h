/* The levels that read rows: one pass over both sides, and a second over the rows that differ. */
#pragma once

#include "checks/match/classify.h"
#include "checks/rules/rule_check.h"

/*
 * Fills in the counts, metrics, differences, grade and causes. `listener` gets each row that is fetched, and `rules`
 * what they can use of the first pass. Either may be NULL.
 */
MUST_CHECK bool diff_rows(ResourceBudget *budget, const Plan *plan, const ClassifyListener *listener, RuleCheck *rules,
                          TableResult *result, GError **error);
