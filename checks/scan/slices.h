/* Cuts a side into queries that together give each row exactly once. */
#pragma once

#include "checks/scan/checkpoint.h"

typedef struct {
    uint32_t relation;
    Sql *range;    /* conditions; empty for the whole relation */
    char *label;   /* for the log */
    GString *name; /* for the checkpoint */
} Slice;

typedef struct {
    GPtrArray *slices;
    bool by_pages; /* they must be read under one snapshot, and cannot be resumed */
    int64_t estimated_rows;
} SliceSet;

/* One slice for each relation. */
void slices_whole(SliceSet *set, const Plan *plan, Side side);
MUST_CHECK bool slices_cut(SliceSet *set, ResourceBudget *budget, const Plan *plan, Side side,
                           const Checkpoint *checkpoint, GError **error);
void slices_clear(SliceSet *set);

/* About how many rows pass the relation's filter, without reading them; UNBOUNDED if the engine cannot say. */
MUST_CHECK bool slices_estimate_rows(const Relation *relation, int64_t *rows, GError **error);
