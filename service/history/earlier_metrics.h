/*
 * The metrics of a table's earlier partitions. Each partition's come from its last check that compared rows, so that a
 * later count, or a comparison with its record, hides none. Revisits are left out: by then columns have been filled in
 * that are NULL in every new partition.
 */
#pragma once

#include "checks/verdict/emptied_column.h"
#include "checks/verdict/frozen_snapshot.h"
#include "service/history/store.h"

/* Fills in the earlier days of each NullHistory in `columns`, whose keys are the names of `nulls:COLUMN` metrics. */
MUST_CHECK bool earlier_nulls_read(Store *store, const char *table, Partition partition, GHashTable *columns,
                                   GError **error);

/* Fills in the target's digests from `first` to `last` days back. `texts` owns their texts. */
MUST_CHECK bool earlier_digests_read(Store *store, const char *table, int first, int last, DigestHistory *history,
                                     GStringChunk *texts, GError **error);

typedef struct {
    int64_t check_id; /* 0 if there is none */
    bool of_latest_sync;
} LastComparison;

/* That check of the partition itself. */
MUST_CHECK bool last_comparison_find(Store *store, const char *table, const char *partition, LastComparison *found,
                                     GError **error);
