#include "service/history/outbox_undelivered.h"

#define SELECT_ALERTS                                                                                                  \
    "SELECT o.id, o.channel, o.event, o.subject, nullif(i.partition_id, ''), o.error, o.attempts, o.created_at, "      \
    "o.finished_at, o.dropped_by, o.drop_reason FROM outbox o LEFT JOIN incidents i ON i.id = o.incident_id WHERE "

void undelivered_alert_free(UndeliveredAlert *alert)
{
    if (!alert)
        return;
    g_free(alert->channel);
    g_free(alert->event);
    g_free(alert->subject);
    g_free(alert->partition);
    g_free(alert->error);
    g_free(alert->dropped_by);
    g_free(alert->drop_reason);
    g_free(alert);
}

static GPtrArray *select_alerts(Store *store, const char *sql, const Arg *args, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, sql, args, error);
    if (!rows)
        return NULL;
    GPtrArray *alerts = g_ptr_array_new_with_free_func((GDestroyNotify)undelivered_alert_free);
    for (size_t row = 0; row < rows->count; row++) {
        const UndeliveredAlert alert = {.id = rows_int(rows, row, 0),
                                        .channel = g_strdup(rows_text(rows, row, 1)),
                                        .event = g_strdup(rows_text(rows, row, 2)),
                                        .subject = g_strdup(rows_text(rows, row, 3)),
                                        .partition = g_strdup(rows_text(rows, row, 4)),
                                        .error = g_strdup(rows_text(rows, row, 5)),
                                        .attempts = rows_int(rows, row, 6),
                                        .created_at = rows_time(rows, row, 7),
                                        .finished_at = rows_time(rows, row, 8),
                                        .dropped_by = g_strdup(rows_text(rows, row, 9)),
                                        .drop_reason = g_strdup(rows_text(rows, row, 10))};
        g_ptr_array_add(alerts, g_memdup2(&alert, sizeof alert));
    }
    return alerts;
}

GPtrArray *outbox_list_waiting(Store *store, const char *channel, int64_t limit, GError **error)
{
    return select_alerts(store, SELECT_ALERTS "o.finished_at IS NULL AND o.channel = ? ORDER BY o.id LIMIT ?",
                         ARGS(arg_text(channel), arg_int(limit)), error);
}

GPtrArray *outbox_find_waiting(Store *store, int64_t id, GError **error)
{
    return select_alerts(store, SELECT_ALERTS "o.finished_at IS NULL AND o.id = ?", ARGS(arg_int(id)), error);
}

GPtrArray *outbox_list_given_up(Store *store, const char *channel, int64_t since, GError **error)
{
    return select_alerts(store,
                         SELECT_ALERTS "o.channel = ? AND o.finished_at > ? AND o.outcome <> 'sent' ORDER BY o.id",
                         ARGS(arg_text(channel), arg_time(since)), error);
}

bool outbox_drop(Store *store, int64_t id, const char *person, const char *reason, int64_t now, GError **error)
{
    return store_run(store,
                     "UPDATE outbox SET finished_at = ?, outcome = 'dropped', dropped_by = ?, drop_reason = ? "
                     "WHERE id = ? AND finished_at IS NULL",
                     ARGS(arg_time(now), arg_text(person), arg_text(reason), arg_int(id)), error);
}
