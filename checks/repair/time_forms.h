/* The forms in which a column of a SQLite target holds its times, so that a new time is written like the others. */
#pragma once

#include "checks/match/fetched_row.h"
#include "checks/scan/resource_budget.h"

typedef struct TimeForms TimeForms;

/* A TimeForms for each input of the target, or NULL in the place of one that is no time in SQLite. */
GPtrArray *time_forms_sample(ResourceBudget *budget, const Plan *plan, GError **error);

/* As fit_value(), in the commonest form that holds the time exactly. `value` lives until `forms` is used again. */
bool time_forms_fit(TimeForms *forms, const Row *source, size_t column, Codec *codec, Value *value);
