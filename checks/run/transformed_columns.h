/* Finds the columns that the sync changes on purpose, such as by masking them, so that a repair does not undo that. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/resource_budget.h"

typedef struct {
    GPtrArray *names;   /* that the table's own check does not compare, and that differ in most paired rows */
    GPtrArray *unknown; /* that it does not compare either, where no row is paired to tell by */
} TransformedColumns;

void transformed_columns_clear(TransformedColumns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TransformedColumns, transformed_columns_clear)

/* `plan` is the repair's. The columns in `allowed`, which may be NULL, are not considered. It reads both sides. */
MUST_CHECK bool transformed_columns_find(ResourceBudget *budget, const Plan *plan, char *const *allowed,
                                         TransformedColumns *columns, GError **error);
