/* Reads both sides at once, slice by slice. */
#pragma once

#include "checks/scan/checkpoint.h"

typedef struct {
    ScanOutput output;
    int64_t *relation_rows; /* by relation */
    GTimeSpan elapsed;
    bool resumed;
} SideScan;

SideScan side_scan_empty(const Plan *plan, Side side, Spill *spill);
void side_scan_clear(SideScan *side_scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SideScan, side_scan_clear)

/*
 * Reads each side whose scan is not NULL, and adds to it. Either every row is there, exactly once, or it fails.
 * `checkpoint` may be NULL.
 */
MUST_CHECK bool scan_sides(const Pass *pass, SideScan *const scans[SIDES], const Checkpoint *checkpoint,
                           GError **error);

/* The query for one relation, within `range` if that is not NULL. */
Sql *scan_query(const Pass *pass, Side side, const Relation *relation, const Sql *range);
