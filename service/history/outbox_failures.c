#include "service/history/outbox_failures.h"

static void failure_free(ChannelFailure *failure)
{
    g_free(failure->error);
    g_free(failure->host);
    g_free(failure);
}

GHashTable *channel_failures(Store *store, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store,
                    "SELECT channel, failures, failing_since, error, retry_at, held_until, host, rejected "
                    "FROM failing_channels",
                    NULL, error);
    if (!rows)
        return NULL;
    GHashTable *failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)failure_free);
    for (size_t row = 0; row < rows->count; row++) {
        const ChannelFailure failure = {.failures = rows_int(rows, row, 1),
                                        .since = rows_time(rows, row, 2),
                                        .error = g_strdup(rows_text(rows, row, 3)),
                                        .retry_at = rows_time(rows, row, 4),
                                        .held_until = rows_time(rows, row, 5),
                                        .host = g_strdup(rows_text(rows, row, 6)),
                                        .rejected = rows_int(rows, row, 7) != 0};
        g_hash_table_insert(failures, g_strdup(rows_text(rows, row, 0)), g_memdup2(&failure, sizeof failure));
    }
    return failures;
}

bool channel_failure_save(Store *store, const char *channel, const ChannelFailure *failure, GError **error)
{
    if (!channel_failure_clear(store, channel, error))
        return false;
    return store_run(store,
                     "INSERT INTO failing_channels (channel, failures, failing_since, error, retry_at, held_until, "
                     "host, rejected) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                     ARGS(arg_text(channel), arg_int(failure->failures), arg_time(failure->since),
                          arg_text(failure->error), arg_time(failure->retry_at), arg_time(failure->held_until),
                          arg_text(failure->host), arg_int(failure->rejected)),
                     error);
}

bool channel_failure_clear(Store *store, const char *channel, GError **error)
{
    return store_run(store, "DELETE FROM failing_channels WHERE channel = ?", ARGS(arg_text(channel)), error);
}

bool channel_failure_end_back_off(Store *store, const char *channel, int64_t now, GError **error)
{
    return store_run(store, "UPDATE failing_channels SET retry_at = coalesce(held_until, ?) WHERE channel = ?",
                     ARGS(arg_time(now), arg_text(channel)), error);
}
