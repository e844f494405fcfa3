/* The levels that read rows: one pass over both sides, and a second over the rows that differ. */
#pragma once

#include "checks/match/classify.h"

/* Fills in the counts, metrics, differences, grade and causes. `listener` gets each row that is fetched, or is NULL. */
MUST_CHECK bool diff_rows(ResourceBudget *budget, const Plan *plan, const ClassifyListener *listener,
                          TableResult *result, GError **error);
