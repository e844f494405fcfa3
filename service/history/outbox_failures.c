#include "service/history/outbox_failures.h"

static void failure_free(ChannelFailure *failure)
{
    g_free(failure->error);
    g_free(failure);
}

GHashTable *channel_failures(Store *store, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, "SELECT channel, failures, failing_since, error, retry_at, held_until FROM failing_channels",
                    NULL, error);
    if (!rows)
        return NULL;
    GHashTable *failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)failure_free);
    for (size_t row = 0; row < rows->count; row++) {
        const ChannelFailure failure = {.failures = rows_int(rows, row, 1),
                                        .since = rows_time(rows, row, 2),
                                        .error = g_strdup(rows_text(rows, row, 3)),
                                        .retry_at = rows_time(rows, row, 4),
                                        .held_until = rows_time(rows, row, 5)};
        g_hash_table_insert(failures, g_strdup(rows_text(rows, row, 0)), g_memdup2(&failure, sizeof failure));
    }
    return failures;
}

bool channel_failure_save(Store *store, const char *channel, const ChannelFailure *failure, GError **error)
{
    return store_run(store,
                     "INSERT INTO failing_channels (channel, failures, failing_since, error, retry_at, held_until) "
                     "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (channel) DO UPDATE SET failures = excluded.failures, "
                     "error = excluded.error, retry_at = excluded.retry_at, held_until = excluded.held_until",
                     ARGS(arg_text(channel), arg_int(failure->failures), arg_time(failure->since),
                          arg_text(failure->error), arg_time(failure->retry_at), arg_time(failure->held_until)),
                     error);
}

bool channel_failure_clear(Store *store, const char *channel, GError **error)
{
    return store_run(store, "DELETE FROM failing_channels WHERE channel = ?", ARGS(arg_text(channel)), error);
}
