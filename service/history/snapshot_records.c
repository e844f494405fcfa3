#include "service/history/snapshot_records.h"

Rows *verdicts_list_later(Store *store, const char *table, const char *after, const char *last, GError **error)
{
    return store_query(store,
                       "SELECT p.partition_id, c.started_at FROM partitions p JOIN checks c ON c.id = p.verdict_id"
                       " WHERE p.table_id = ? AND p.partition_id > ? AND p.partition_id <= ?"
                       " ORDER BY p.partition_id LIMIT 100",
                       ARGS(arg_text(table), arg_text(after), arg_text(last)), error);
}

bool snapshot_record_pin(Store *store, const char *table, const char *partition, int64_t *check_id, GError **error)
{
    g_autoptr(Rows) rows = store_query(
        store,
        "UPDATE partitions SET record_id = COALESCE((SELECT c.id FROM checks c WHERE c.id = partitions.verdict_id"
        "  AND c.method NOT IN ('signal', 'history')"
        "  AND (c.status = 'match' OR COALESCE(c.severity_before_rules, c.severity) = 'minor'"
        "   OR NOT EXISTS (SELECT 1 FROM checks l WHERE l.table_id = c.table_id AND l.partition_id > c.partition_id"
        "    AND l.id < c.id AND l.status IN ('match', 'differ')))),"
        " record_id, verdict_id) WHERE table_id = ? AND partition_id = ? RETURNING record_id",
        ARGS(arg_text(table), arg_text(partition)), error);
    *check_id = rows && rows->count > 0 ? rows_int(rows, 0, 0) : 0;
    return rows != NULL;
}

bool digest_layouts_add(Store *store, const char *id, const char *layout, GError **error)
{
    return store_run(store, "INSERT INTO digest_layouts (id, layout) VALUES (?, ?) ON CONFLICT (id) DO NOTHING",
                     ARGS(arg_text(id), arg_text(layout)), error);
}

bool digest_layouts_read(Store *store, const char *id, char **layout, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, "SELECT layout FROM digest_layouts WHERE id = ?", ARGS(arg_text(id)), error);
    *layout = rows && rows->count > 0 ? g_strdup(rows_text(rows, 0, 0)) : NULL;
    return rows != NULL;
}
