/* A part of a recorded check, at a cost that does not depend on how many rows it lists. */
#pragma once

#include "checks/model/signal.h"
#include "service/history/difference_pages.h"
#include "service/history/results.h"

/* How much the history holds of a check. None of it is a row's value. */
typedef struct {
    int64_t id; /* 0 if the partition has no such check */
    CheckKind kind;
    char sync_id[SYNC_ID_SIZE];
    DifferenceCount listed;
    int64_t groups; /* metrics of a group */
    bool pruned;    /* retention has removed its row values */
} CheckExtent;

MUST_CHECK bool check_extent_read(Store *store, const char *table, const char *partition, int64_t check_id,
                                  CheckExtent *extent, GError **error);

typedef struct {
    int64_t first_row; /* from 0 */
    int64_t rows;
    int64_t groups; /* the first so many */
} ExcerptRange;

/* The check with those rows and groups, the metrics of the whole table, and its `statements`. */
TableResult *check_excerpt_load(Store *store, const CheckExtent *extent, ExcerptRange range, GError **error);
