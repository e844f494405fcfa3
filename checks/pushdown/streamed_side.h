/* The side that is streamed while the other is by pushdown. Its scan holds a ChecksummedRow for each row. */
#pragma once

#include "checks/pushdown/pushdown.h"

/* Adds that side's counts and checksums to the buckets. */
MUST_CHECK bool streamed_side_fill_buckets(Pushdown *pushdown, const SideScan scans[SIDES], GError **error);

/*
 * Once each bucket has its state, leaves in that side's scan only the usual records of the buckets to be streamed. A
 * cleared row is on both sides, so it is added to the measures of both.
 */
MUST_CHECK bool streamed_side_drop_cleared(Pushdown *pushdown, SideScan scans[SIDES], GError **error);
