/* Which columns are the key, which are hashed, and which are measured. */
#pragma once

#include "checks/plan/plan.h"

/* The first step of plan_assign_roles(). */
void plan_add_key(Plan *plan);

/* Fills in `columns`, in the order of Role, from `mappings`. A setting that does not fit is added to `problems`. */
void plan_assign_roles(Plan *plan);
