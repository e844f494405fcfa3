/*
 * In SQLite a column's declared type does not say what it holds. So its partition columns are read once, to choose the
 * conditions that miss no row, and to count the rows that are in no partition.
 */
#pragma once

#include "checks/plan/plan.h"

/* Replaces the bounds of the plan's SQLite tables, and adds notes. It uses the mappings, if there are any yet. */
MUST_CHECK bool plan_survey_partitions(Plan *plan, GError **error);

/* A copy of `columns` (PartitionColumn) with each `reading` chosen, for a relation that has no bounds of its own. */
GArray *partition_survey(const Relation *relation, const GArray *columns, Grain grain, GError **error);
