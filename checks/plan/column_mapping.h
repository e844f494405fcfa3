/* Which target column stands for each source column, and under which rules. */
#pragma once

#include "checks/plan/plan.h"

/* A source column that does not exist, whose value is the label of the row's shard. */
#define SHARD_COLUMN "_shard"

/*
 * Fills in `mappings` for the source's columns, which they borrow. A setting that does not fit the tables is added to
 * `problems`, and is not a failure.
 */
MUST_CHECK bool plan_map_columns(Plan *plan, const GPtrArray *source_columns, GError **error);

/* The mapping that a setting names. If there is none, that has been added to `problems`. */
const ColumnMapping *plan_find_mapping(Plan *plan, const char *name, const char *setting);
