/* Asks the target whether columns that are NULL in the examined rows are NULL in all the others too. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/resource_budget.h"

/* `is_null` is by column. One query leaves it set for just those that have no value; if that fails, for none. */
void null_columns_confirm(ResourceBudget *budget, const Plan *plan, bool *is_null);
