/* Causes that show in the values of changed rows. */
#pragma once

#include "checks/scan/resource_budget.h"
#include "checks/verdict/evidence.h"

/* It may send one query to the target: see null_columns.h. */
void causes_from_values(ResourceBudget *budget, const DiffEvidence *evidence, TableResult *result);
