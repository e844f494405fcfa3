#include "service/history/periodic_tasks.h"

#include "common/clock.h"

static bool read_done_at(Store *store, const char *name, int64_t *done_at, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, "SELECT done_at FROM chores WHERE name = ?", ARGS(arg_text(name)), error);
    *done_at = rows && rows->count ? rows_time(rows, 0, 0) : 0;
    return rows != NULL;
}

/* The time is read again under the lease, since its last holder may have just finished. */
bool periodic_task_claim(Store *store, const char *name, int64_t due, PeriodicTask *task, GError **error)
{
    *task = (PeriodicTask){0};
    bool leased = false;
    if (!read_done_at(store, name, &task->done_at, error) ||
        (task->done_at < due && !store_lease(store, name, &leased, error)))
        return false;
    if (!leased)
        return true;
    bool read = read_done_at(store, name, &task->done_at, error);
    task->taken = read && task->done_at < due;
    if (!task->taken)
        store_release(store, name);
    return read;
}

bool periodic_task_mark_done(Store *store, const char *name, GError **error)
{
    return store_run(store,
                     "INSERT INTO chores (name, done_at) VALUES (?, ?)"
                     " ON CONFLICT (name) DO UPDATE SET done_at = excluded.done_at",
                     ARGS(arg_text(name), arg_time(clock_now())), error);
}
