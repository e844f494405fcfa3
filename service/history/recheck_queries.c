#include "service/history/recheck_queries.h"

void rechecks_ask_incidents(GArray *statements)
{
    static const Arg no_values[] = {{.kind = ARG_END}};
    statements_add(statements,
                   "SELECT i.id, i.subject, i.partition_id, c.settings_digest, r.settings_digest FROM incidents i"
                   " JOIN partitions p ON p.table_id = i.subject AND p.partition_id = i.partition_id"
                   " JOIN checks c ON c.id = p.check_id LEFT JOIN incident_rechecks r ON r.incident_id = i.id"
                   " WHERE i.closed_at IS NULL AND i.kind = 'table' AND i.problem IN ('data', 'error')"
                   " ORDER BY i.partition_id DESC, i.id",
                   no_values);
}

bool rechecks_note_incident(Store *store, const char *id, const char *settings_digest, bool *is_new, GError **error)
{
    g_autoptr(Rows) rows = store_query(store,
                                       "INSERT INTO incident_rechecks (incident_id, settings_digest)"
                                       " SELECT id, ? FROM incidents WHERE id = ? AND closed_at IS NULL"
                                       " ON CONFLICT DO NOTHING RETURNING incident_id",
                                       ARGS(arg_text(settings_digest), arg_text(id)), error);
    *is_new = rows && rows->count > 0;
    return rows != NULL;
}

/*
 * `latest` is the last waiver of a subject, and `w` is that or any earlier one. CROSS JOIN keeps SQLite from starting
 * with a scan of every partition.
 */
void rechecks_ask_lapsed(GArray *statements, int64_t since, int64_t now)
{
    statements_add(
        statements,
        "SELECT c.id, p.table_id, p.partition_id, COUNT(latest.withdrawn_by) FROM waivers latest"
        " JOIN waivers w ON w.table_id = latest.table_id"
        "  AND COALESCE(w.first_id, w.id) = COALESCE(latest.first_id, latest.id)"
        " JOIN check_waivers u ON u.waiver_id = w.id AND u.lapsed = 0"
        " CROSS JOIN partitions p JOIN checks c ON c.id = u.check_id"
        " JOIN watched_tables t ON t.table_id = p.table_id"
        " WHERE p.verdict_id = u.check_id"
        " AND latest.ends_at > ? AND (latest.ends_at <= ? OR latest.withdrawn_by IS NOT NULL)"
        " AND latest.renewed = 0"
        " AND (p.partition_id = t.newest_partition OR (latest.withdrawn_by IS NOT NULL AND c.started_at > ?))"
        " GROUP BY c.id, p.table_id, p.partition_id ORDER BY p.partition_id DESC",
        ARGS(arg_time(since), arg_time(now), arg_time(since)));
}

bool rechecks_note_lapsed(Store *store, int64_t check_id, bool *is_new, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, "UPDATE check_waivers SET lapsed = 1 WHERE check_id = ? AND lapsed = 0 RETURNING check_id",
                    ARGS(arg_int(check_id)), error);
    *is_new = rows && rows->count > 0;
    return rows != NULL;
}

bool rechecks_was_checked_under(Store *store, int64_t check_id, const char *settings_digest, bool *same, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, "SELECT 1 FROM checks WHERE id = ? AND (settings_digest IS NULL OR settings_digest = ?)",
                    ARGS(arg_int(check_id), arg_text(settings_digest)), error);
    *same = rows && rows->count > 0;
    return rows != NULL;
}
