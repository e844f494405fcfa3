/* The expression that reads each column from each relation, and the comparison that their types call for. */
#pragma once

#include "checks/plan/plan.h"

/* Fills in each relation's `inputs` and each column's `comparison`. What does not fit is added to `problems`. */
MUST_CHECK bool plan_bind_inputs(Plan *plan, GError **error);

/* Whether all of the table's connections have the same `timezone`. */
bool sides_share_a_zone(const TableSpec *spec);
