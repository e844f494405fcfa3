/* Today's waivers, applied to the verdict that a superseded snapshot takes from its record. */
#pragma once

#include "checks/plan/plan.h"

/*
 * `result` has that verdict, which was made under `earlier`, a list of Waiver. What an ended waiver excused is graded,
 * and a new one clears only what the record proves it to cover.
 */
void record_apply_waivers(const Plan *plan, const GPtrArray *earlier, TableResult *result);
