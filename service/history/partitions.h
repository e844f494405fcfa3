/* Where each partition stands, and what is still owed to it. */
#pragma once

#include "checks/model/signal.h"
#include "service/history/results.h"

typedef struct {
    int64_t check_id; /* of its latest check; 0 if there is none, and then all down to checked_at is 0 */
    CheckKind kind;
    Status status;
    Severity severity;
    Level level;
    bool shallow;     /* it passed, but was asked to see less than the table's settings say, so it is no verdict */
    bool read_source; /* not graded against the signal alone */
    char sync_id[SYNC_ID_SIZE];
    int64_t as_of;
    int64_t checked_at;
    int64_t attempts;      /* errors in a row */
    int64_t due_at;        /* when tick is to look at it again; 0: never */
    int64_t revisit_as_of; /* of the latest later sync that should have updated it; or 0 */
} PartitionState;

MUST_CHECK bool partitions_read(Store *store, const char *table, Partition partition, PartitionState *state,
                                GError **error);

/* Stores check_id, shallow, attempts, due_at and revisit_as_of. */
MUST_CHECK bool partitions_write(Store *store, const char *table, Partition partition, const PartitionState *state,
                                 GError **error);

/* Whether this partition or an earlier one has ever been checked. */
MUST_CHECK bool partitions_any_checked_up_to(Store *store, const char *table, Partition partition, bool *any,
                                             GError **error);

/* table_id and partition_id of each partition that is due. */
Rows *partitions_list_due(Store *store, int64_t now, GError **error);

/* A signal of success or failure. Times are Unix microseconds; `deadline` is 0 for none. */
MUST_CHECK bool partitions_note_sync(Store *store, const char *table, Partition partition, const Signal *signal,
                                     int64_t partition_end, int64_t deadline, GError **error);

typedef struct {
    int64_t check_count;
    char newest_partition[PARTITION_LABEL_SIZE]; /* empty if none was checked */
} WatchedTable;

MUST_CHECK bool watched_read(Store *store, const char *table, WatchedTable *watched, GError **error);
MUST_CHECK bool watched_count_check(Store *store, const char *table, Partition partition, GError **error);

/* table_id and next_partition of every table that the history knows. */
Rows *watched_list(Store *store, GError **error);
MUST_CHECK bool watched_set_next(Store *store, const char *table, Partition next, GError **error);
