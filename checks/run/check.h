/* Comparing two tables: check, explain and repair. Each may run on several threads at once, within one budget. */
#pragma once

#include "checks/model/request.h"
#include "checks/plan/plan.h"
#include "checks/run/explain.h"
#include "checks/run/repair.h"
#include "checks/scan/resource_budget.h"

/* Never NULL: a check that cannot run is STATUS_ERROR. Logs each slice with g_info(). */
TableResult *check_table(ResourceBudget *budget, const CheckRequest *request);

/* Is shown the plan of each attempt that could make one, before any row is read. */
typedef struct {
    void (*see)(void *context, const Plan *plan);
    void *context;
} PlanObserver;

/* As check_table(). `observer` may be NULL. */
TableResult *check_table_observed(ResourceBudget *budget, const CheckRequest *request, const PlanObserver *observer);
