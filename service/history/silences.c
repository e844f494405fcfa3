#include "service/history/silences.h"

#include "common/names.h"

static void silence_free(Silence *silence)
{
    g_free(silence->pattern);
    g_free(silence->partition);
    g_free(silence->reason);
    g_free(silence->created_by);
    g_free(silence);
}

bool silence_add(Store *store, const Silence *silence, int64_t now, GError **error)
{
    const Arg partition = arg_text(silence->partition ? silence->partition : "");
    if (!store_run(
            store,
            "UPDATE silences SET ends_at = ? WHERE ends_at > ? AND lower(pattern) = lower(?) AND partition_id = ?",
            ARGS(arg_time(now), arg_time(now), arg_text(silence->pattern), partition), error))
        return false;
    if (silence->ends_at <= now)
        return true;
    return store_run(store,
                     "INSERT INTO silences (pattern, partition_id, reason, created_by, created_at, ends_at) "
                     "VALUES (?, ?, ?, ?, ?, ?)",
                     ARGS(arg_text(silence->pattern), partition, arg_text(silence->reason),
                          arg_text(silence->created_by), arg_time(now), arg_time(silence->ends_at)),
                     error);
}

GPtrArray *silences_in_force(Store *store, int64_t now, GError **error)
{
    g_autoptr(Rows) rows = store_query(store,
                                       "SELECT pattern, nullif(partition_id, ''), reason, created_by, ends_at "
                                       "FROM silences WHERE ends_at > ? AND created_at <= ? ORDER BY ends_at",
                                       ARGS(arg_time(now), arg_time(now + MAX_CLOCK_SKEW)), error);
    if (!rows)
        return NULL;
    GPtrArray *silences = g_ptr_array_new_with_free_func((GDestroyNotify)silence_free);
    for (size_t row = 0; row < rows->count; row++) {
        const Silence silence = {.pattern = g_strdup(rows_text(rows, row, 0)),
                                 .partition = g_strdup(rows_text(rows, row, 1)),
                                 .reason = g_strdup(rows_text(rows, row, 2)),
                                 .created_by = g_strdup(rows_text(rows, row, 3)),
                                 .ends_at = rows_time(rows, row, 4)};
        g_ptr_array_add(silences, g_memdup2(&silence, sizeof silence));
    }
    return silences;
}

bool partition_label_covers(const char *wanted, const char *partition)
{
    return !wanted || (partition && g_str_has_prefix(partition, wanted));
}

const Silence *silences_find(const GPtrArray *silences, const char *subject, const char *partition)
{
    const Silence *last = NULL;
    for (guint i = 0; i < silences->len; i++) {
        const Silence *silence = silences->pdata[i];
        if (name_matches(silence->pattern, subject) && partition_label_covers(silence->partition, partition) &&
            (!last || silence->ends_at > last->ends_at))
            last = silence;
    }
    return last;
}

int64_t silences_end_for(const GPtrArray *silences, const char *subject, const char *partition)
{
    const Silence *last = silences_find(silences, subject, partition);
    return last ? last->ends_at : 0;
}

bool silences_prune(Store *store, int64_t before, GError **error)
{
    return store_run(store,
                     "DELETE FROM silences WHERE ends_at < ? AND ends_at < (SELECT max(created_at) FROM silences)",
                     ARGS(arg_time(before)), error);
}
