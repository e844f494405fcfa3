/* Selects a partition together with all that came before it. */
#pragma once

#include "checks/plan/relation.h"

/*
 * For a relation that has no bounds. `columns` holds PartitionColumn. Fails if their values, taken in that order, do
 * not rise with time.
 */
MUST_CHECK bool relation_select_up_to(Relation *relation, const GArray *columns, Partition partition,
                                      GTimeZone *business_zone, GError **error);
