/* Each table's newest checked partition, and what its PartitionState leaves out. Texts are interned in `strings`. */
#pragma once

#include "checks/model/result.h"
#include "service/history/store.h"

typedef struct {
    const char *table;
    const char *partition;
    int64_t verdict_id; /* or 0 */
    RowCounts rows;     /* of that verdict */
    int64_t attempt_id;
    const char *error;     /* of that attempt; or NULL */
    int64_t acceptance_id; /* or 0 */
    const char *accepted_by;
    const char *accepted_reason;
} NewestPartition;

/* NewestPartition, in one query. */
GArray *newest_partitions_list(Store *store, GStringChunk *strings, GError **error);
