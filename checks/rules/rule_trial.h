/* For `validate`: trying a table's rules without reading a row. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/resource_budget.h"

/* Adds a string to `problems` for each that could not run. */
void rules_try(ResourceBudget *budget, const Plan *plan, GPtrArray *problems);
