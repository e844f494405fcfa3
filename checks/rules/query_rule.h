/* The `sql` rule. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/resource_budget.h"

/* Asks the server only for the query's columns. */
MUST_CHECK bool query_rule_try(const Plan *plan, const Rule *rule, GError **error);

/*
 * Counts the query's rows, keeps the first few as the outcome's keys, and adds the query to a result's `statements`.
 * A query can give a column any name, so if it may read a masked one, all but the table's key are masked. `plan` is a
 * column plan with that key.
 */
MUST_CHECK bool query_rule_run(ResourceBudget *budget, const Plan *plan, const Rule *rule, RuleResult *outcome,
                               GPtrArray *statements, GError **error);
