/* Looks for a column that only the target has, and that marks its rows as deleted. It queries the target. */
#pragma once

#include "checks/verdict/evidence.h"

/*
 * For a result whose counts are filled in. Adds the cause soft_deletes if a flag explains the extra rows, and a note if
 * one is set on rows that the source still has. `evidence` is NULL where rows were not paired.
 */
MUST_CHECK bool soft_deletes_find(ResourceBudget *budget, const Plan *plan, const DiffEvidence *evidence,
                                  TableResult *result, GError **error);
