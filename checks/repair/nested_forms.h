/* A text column holds an array, a composite or an hstore as JSON or as PostgreSQL's text. A new one is written alike.
 */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/resource_budget.h"

/* For each input of the target, whether it has more of PostgreSQL's text than of JSON. The caller frees it. */
bool *nested_forms_count(ResourceBudget *budget, const Plan *plan, GError **error);

/* Turns what fit_value() gave into PostgreSQL's text, if that is the same value and fits too. */
void nested_forms_respell(Codec *codec, Value *value);
