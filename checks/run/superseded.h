/* Checks a snapshot that the source no longer shows, against the record of its own day. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/resource_budget.h"

/* For a plan whose request has a record. Only the target is read. */
MUST_CHECK bool check_superseded(ResourceBudget *budget, const Plan *plan, TableResult *result, GError **error);
