/* Comparing two tables: check, explain and repair. Each may run on several threads at once, within one budget. */
#pragma once

#include "checks/model/request.h"
#include "checks/run/explain.h"
#include "checks/run/repair.h"
#include "checks/scan/resource_budget.h"

/* Never NULL: a check that cannot run is STATUS_ERROR. Logs each slice with g_info(). */
TableResult *check_table(ResourceBudget *budget, const CheckRequest *request);
