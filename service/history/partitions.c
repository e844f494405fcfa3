#include "service/history/partitions.h"

typedef struct {
    char partition[PARTITION_LABEL_SIZE];
    char day[PARTITION_LABEL_SIZE];
} Labels;

static Labels labels_of(Partition partition)
{
    Labels labels;
    partition_label(partition, labels.partition);
    g_strlcpy(labels.day, labels.partition, sizeof "2026-12-24");
    return labels;
}

static void read_check(const Rows *rows, PartitionState *state)
{
    while (state->kind < KIND_MISSED_DEADLINE && strcmp(check_kind_name(state->kind), rows_text(rows, 0, 4)) != 0)
        state->kind++;
    state->status = STATUS_ERROR;
    status_parse(rows_text(rows, 0, 5), &state->status);
    severity_parse(rows_text(rows, 0, 6), &state->severity);
    level_parse(rows_text(rows, 0, 7), &state->level);
    g_strlcpy(state->sync_id, rows_text(rows, 0, 8), sizeof state->sync_id);
    state->as_of = rows_time(rows, 0, 9);
    state->checked_at = rows_time(rows, 0, 10);
    state->shallow = rows_int(rows, 0, 11);
    state->read_source = g_strcmp0(rows_text(rows, 0, 12), "signal") != 0;
}

bool partitions_read(Store *store, const char *table, Partition partition, PartitionState *state, GError **error)
{
    Labels labels = labels_of(partition);
    g_autoptr(Rows) rows =
        store_query(store,
                    "SELECT c.id, p.attempts, p.due_at, p.revisit_as_of, c.kind, c.status, c.severity, c.level,"
                    " COALESCE(c.sync_id, ''), c.as_of, c.started_at,"
                    " p.shallow, c.method"
                    " FROM partitions p LEFT JOIN checks c ON c.id = p.check_id"
                    " WHERE p.table_id = ? AND p.partition_id = ?",
                    ARGS(arg_text(table), arg_text(labels.partition)), error);
    *state = (PartitionState){0};
    if (!rows || rows->count == 0)
        return rows != NULL;
    state->check_id = rows_int(rows, 0, 0);
    state->attempts = rows_int(rows, 0, 1);
    state->due_at = rows_time(rows, 0, 2);
    state->revisit_as_of = rows_time(rows, 0, 3);
    if (state->check_id)
        read_check(rows, state);
    return true;
}

bool partitions_write(Store *store, const char *table, Partition partition, const PartitionState *state, GError **error)
{
    Labels labels = labels_of(partition);
    return store_run(
        store,
        "INSERT INTO partitions (table_id, partition_id, day, check_id, attempts, due_at, revisit_as_of, shallow)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (table_id, partition_id) DO UPDATE SET"
        " check_id = excluded.check_id, attempts = excluded.attempts, due_at = excluded.due_at,"
        " revisit_as_of = excluded.revisit_as_of, shallow = excluded.shallow",
        ARGS(arg_text(table), arg_text(labels.partition), arg_text(labels.day),
             arg_count(state->check_id ? state->check_id : COUNT_UNKNOWN), arg_int(state->attempts),
             arg_time(state->due_at), arg_time(state->revisit_as_of), arg_int(state->shallow)),
        error);
}

bool partitions_any_checked_up_to(Store *store, const char *table, Partition partition, bool *any, GError **error)
{
    Labels labels = labels_of(partition);
    g_autoptr(Rows) rows = store_query(
        store, "SELECT 1 FROM partitions WHERE table_id = ? AND partition_id <= ? AND check_id IS NOT NULL LIMIT 1",
        ARGS(arg_text(table), arg_text(labels.partition)), error);
    *any = rows && rows->count > 0;
    return rows != NULL;
}

Rows *partitions_list_due(Store *store, int64_t now, GError **error)
{
    return store_query(store, "SELECT table_id, partition_id FROM partitions WHERE due_at IS NOT NULL AND due_at <= ?",
                       ARGS(arg_time(now)), error);
}

bool partitions_note_sync(Store *store, const char *table, Partition partition, const Signal *signal,
                          int64_t partition_end, int64_t deadline, GError **error)
{
    Labels labels = labels_of(partition);
    Arg late = deadline ? arg_int((signal->seen_at - deadline) / G_USEC_PER_SEC) : arg_text(NULL);
    return store_run(store,
                     "INSERT INTO syncs (table_id, partition_id, day, sync_id, status, row_count, as_of, signalled_at,"
                     " delay_seconds, late_seconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                     ARGS(arg_text(table), arg_text(labels.partition), arg_text(labels.day), arg_text(signal->sync_id),
                          arg_text(signal_status_name(signal->status)), arg_count(signal->rows),
                          arg_time(signal->as_of), arg_time(signal->seen_at),
                          arg_int((signal->seen_at - partition_end) / G_USEC_PER_SEC), late),
                     error);
}

bool watched_read(Store *store, const char *table, WatchedTable *watched, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, "SELECT check_count, COALESCE(newest_partition, '') FROM watched_tables WHERE table_id = ?",
                    ARGS(arg_text(table)), error);
    *watched = (WatchedTable){0};
    if (rows && rows->count) {
        watched->check_count = rows_int(rows, 0, 0);
        g_strlcpy(watched->newest_partition, rows_text(rows, 0, 1), sizeof watched->newest_partition);
    }
    return rows != NULL;
}

bool watched_count_check(Store *store, const char *table, Partition partition, GError **error)
{
    Labels labels = labels_of(partition);
    return store_run(store,
                     "INSERT INTO watched_tables (table_id, check_count, newest_partition) VALUES (?, 1, ?)"
                     " ON CONFLICT (table_id) DO UPDATE SET check_count = watched_tables.check_count + 1,"
                     " newest_partition = CASE WHEN watched_tables.newest_partition > excluded.newest_partition"
                     " THEN watched_tables.newest_partition ELSE excluded.newest_partition END",
                     ARGS(arg_text(table), arg_text(labels.partition)), error);
}

Rows *watched_list(Store *store, GError **error)
{
    return store_query(store, "SELECT table_id, next_partition FROM watched_tables ORDER BY table_id", NULL, error);
}

bool watched_set_next(Store *store, const char *table, Partition next, GError **error)
{
    Labels labels = labels_of(next);
    return store_run(store,
                     "INSERT INTO watched_tables (table_id, next_partition) VALUES (?, ?)"
                     " ON CONFLICT (table_id) DO UPDATE SET next_partition = excluded.next_partition",
                     ARGS(arg_text(table), arg_text(labels.partition)), error);
}
