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

/* NULL if there is none, or the name is ambiguous. */
const ColumnMapping *plan_mapping_named(const Plan *plan, const char *name);

/* The same, but NULL is an error that names `setting`. */
const ColumnMapping *plan_need_mapping(const Plan *plan, const char *name, const char *setting, GError **error);

/* The same, but the error is added to `problems`. */
const ColumnMapping *plan_find_mapping(Plan *plan, const char *name, const char *setting);

/* Whether `mask_columns` picks it, by the source's name or by the target's. */
bool plan_masks(const Plan *plan, const ColumnMapping *mapping);
