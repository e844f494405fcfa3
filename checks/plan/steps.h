/* The steps of plan_make(), in their order. Each adds to `problems`, or fails for any other cause. */
#pragma once

#include "checks/plan/plan.h"

#define SHARD_COLUMN "_shard"

MUST_CHECK bool plan_map_columns(Plan *plan, GError **error);
void plan_assign_roles(Plan *plan);
MUST_CHECK bool plan_bind_inputs(Plan *plan, GError **error);
MUST_CHECK bool plan_choose_sample(Plan *plan, GError **error);

/* The pairing that a setting names. If there is none, that has been added to `problems`. */
const ColumnMapping *plan_find_mapping(Plan *plan, const char *name, const char *setting);
