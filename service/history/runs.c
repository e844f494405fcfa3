#include "service/history/runs.h"

#include "common/clock.h"
#include "common/host.h"

#define RESUME_WITHIN (12 * G_TIME_SPAN_HOUR)

char *run_id_new(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_from_unix_utc(clock_now() / G_USEC_PER_SEC);
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    return g_strdup_printf("%s-%06x", time, g_random_int() & 0xFFFFFF);
}

bool runs_add(Store *store, const char *id, const char *command, int64_t started_at, const char *resume_key,
              GError **error)
{
    g_autofree char *host = host_name();
    return store_run(store,
                     "INSERT INTO runs (id, command, host, version, started_at, resume_key) VALUES (?, ?, ?, ?, ?, ?)"
                     " ON CONFLICT (id) DO NOTHING",
                     ARGS(arg_text(id), arg_text(command), arg_text(host), arg_text(ODSRECON_VERSION),
                          arg_time(started_at), arg_text(resume_key)),
                     error);
}

bool runs_finish(Store *store, const char *id, GError **error)
{
    return store_run(store, "UPDATE runs SET finished_at = ?, resume_key = NULL WHERE id = ?",
                     ARGS(arg_time(clock_now()), arg_text(id)), error);
}

static bool lease_run(Store *store, const char *id, bool *taken, GError **error)
{
    g_autofree char *name = g_strconcat("run ", id, NULL);
    return store_lease(store, name, taken, error);
}

/* Only the newest of the dead runs is of use, and none once it is stale. */
static bool take_over(Store *store, const char *resume_key, bool fresh, char **id, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, "SELECT id, started_at FROM runs WHERE resume_key = ? ORDER BY started_at DESC",
                    ARGS(arg_text(resume_key)), error);
    for (size_t i = 0; rows && i < rows->count; i++) {
        const char *candidate = rows_text(rows, i, 0);
        bool dead = false;
        if (!lease_run(store, candidate, &dead, error))
            return false;
        const GTimeSpan age = clock_now() - rows_time(rows, i, 1);
        if (dead && !*id && !fresh && ABS(age) < RESUME_WITHIN)
            *id = g_strdup(candidate);
        else if (dead &&
                 !store_run(store, "UPDATE runs SET resume_key = NULL WHERE id = ?", ARGS(arg_text(candidate)), error))
            return false;
    }
    return rows != NULL;
}

char *runs_claim(Store *store, const char *resume_key, bool fresh, bool *resumed, GError **error)
{
    g_autofree char *id = NULL;
    if (!take_over(store, resume_key, fresh, &id, error))
        return NULL;
    *resumed = id != NULL;
    if (*resumed)
        return g_steal_pointer(&id);
    id = run_id_new();
    bool taken = false;
    return lease_run(store, id, &taken, error) ? g_steal_pointer(&id) : NULL;
}

bool runs_any_since(Store *store, const char *command, int64_t since, bool *any, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, "SELECT 1 FROM runs WHERE started_at > ? AND command = ? ORDER BY started_at DESC LIMIT 1",
                    ARGS(arg_time(since), arg_text(command)), error);
    *any = rows && rows->count > 0;
    return rows != NULL;
}

bool runs_find_verdict(Store *store, const char *id, const char *table, const char *partition, const char *sync_id,
                       int64_t *check_id, GError **error)
{
    /* A later check by another run knows better, so only the partition's very last one counts. */
    g_autoptr(Rows) rows = store_query(store,
                                       "SELECT id, run_id, sync_id, status FROM checks"
                                       " WHERE table_id = ? AND partition_id = ? ORDER BY id DESC LIMIT 1",
                                       ARGS(arg_text(table), arg_text(partition)), error);
    if (!rows)
        return false;
    bool found = rows->count && strcmp(rows_text(rows, 0, 1), id) == 0 &&
                 g_strcmp0(rows_text(rows, 0, 2), sync_id) == 0 &&
                 g_strv_contains((const char *const[]){"match", "differ", NULL}, rows_text(rows, 0, 3));
    *check_id = found ? rows_int(rows, 0, 0) : 0;
    return true;
}
