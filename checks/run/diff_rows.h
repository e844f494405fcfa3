/* The levels that read rows: one pass over both sides, and a second over the rows that differ. */
#pragma once

#include "checks/match/classify.h"

/* Fills in the counts, metrics, differences, grade and causes. `listener` hears of every differing row, or is NULL. */
MUST_CHECK bool examine(ResourceBudget *engine, const Plan *plan, const JudgeListener *listener, TableResult *result,
                        GError **error);

/* Whether every differing row would be read again and judged, not only a sample. */
bool examine_may_resolve(const Plan *plan);
