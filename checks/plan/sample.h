/* Which share of the keys a sampled check reads. */
#pragma once

#include "checks/plan/plan.h"

/* Fills in `sample`, and the condition that picks it in each relation if every server can evaluate one. */
MUST_CHECK bool plan_choose_sample(Plan *plan, GError **error);
