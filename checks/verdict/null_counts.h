/* Each compared column's count of NULLs, from which the history learns. */
#pragma once

#include "checks/pushdown/pushdown.h"

/* Adds `nulls:COLUMN` where the result lacks it. `pushdown` may be NULL. */
void null_counts_report(const Plan *plan, const SideScan scans[SIDES], const Pushdown *pushdown, TableResult *result);
