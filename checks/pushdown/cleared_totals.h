/* The sums and watermarks of the rows that checksums cleared, taken from the servers' aggregates. */
#pragma once

#include "checks/pushdown/pushdown.h"

/* Adds the cleared rows' measures to both scans: `by_group` with one more query, else as if in one group. */
MUST_CHECK bool pushdown_add_measures(const Pushdown *pushdown, SideScan scans[SIDES], bool by_group, GError **error);
