/* A plan that reads a few columns of every row of another plan's partition, to test them and not to compare them. */
#pragma once

#include "checks/plan/plan.h"

/* Has no columns yet. It borrows from `whole`, whose target must exist. */
Plan *column_plan_new(const Plan *whole, GError **error);

/* Before any other column. Without it, or where the table has no key, the plan has none. */
void column_plan_add_key(Plan *plan);

/*
 * Adds a column as ROLE_TESTED, by the source's name. It may be one that only the target has; the plan's source can
 * then not be read. `setting` is for the error.
 */
MUST_CHECK bool column_plan_add(Plan *plan, const char *name, const char *setting, GError **error);

MUST_CHECK bool column_plan_finish(Plan *plan, GError **error);

/* Where a plan of either kind has the whole column of that name among those of its first pass; or NO_COLUMN. */
ssize_t plan_tested_column(const Plan *plan, const char *name);
