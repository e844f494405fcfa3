/*
 * A task has two rows in `chores`: under its name, the latest time at which it was done, and under "NAME (previous)"
 * one other. A time in the future is ignored, and the other one then counts. Marking never erases the latest time, so
 * two hosts whose clocks disagree each keep their own, and do not make each other repeat the task at every tick.
 */
#include "service/history/periodic_tasks.h"

#include "common/clock.h"

static char *previous_row(const char *name)
{
    return g_strconcat(name, " (previous)", NULL);
}

static bool read_time(Store *store, const char *row, int64_t *time, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, "SELECT done_at FROM chores WHERE name = ?", ARGS(arg_text(row)), error);
    *time = rows && rows->count ? rows_time(rows, 0, 0) : 0;
    return rows != NULL;
}

static bool write_time(Store *store, const char *row, int64_t time, GError **error)
{
    return store_run(store,
                     "INSERT INTO chores (name, done_at) VALUES (?, ?)"
                     " ON CONFLICT (name) DO UPDATE SET done_at = excluded.done_at",
                     ARGS(arg_text(row), arg_time(time)), error);
}

static bool read_done_at(Store *store, const char *name, int64_t *done_at, GError **error)
{
    const int64_t limit = clock_now() + MAX_CLOCK_SKEW;
    if (!read_time(store, name, done_at, error))
        return false;
    if (*done_at <= limit)
        return true;
    g_autofree char *previous = previous_row(name);
    if (!read_time(store, previous, done_at, error))
        return false;
    if (*done_at > limit)
        *done_at = 0;
    return true;
}

bool periodic_task_claim(Store *store, const char *name, int64_t due, PeriodicTask *task, GError **error)
{
    *task = (PeriodicTask){0};
    if (!read_done_at(store, name, &task->done_at, error))
        return false;
    if (task->done_at >= due)
        return true;
    bool leased = false;
    if (!store_lease(store, name, &leased, error))
        return false;
    if (!leased)
        return true;
    /* Read again under the lease, since its last holder may have just finished. */
    bool read = read_done_at(store, name, &task->done_at, error);
    task->taken = read && task->done_at < due;
    if (!task->taken)
        store_release(store, name);
    return read;
}

static bool mark_done(Store *store, void *name, GError **error)
{
    const int64_t now = clock_now();
    int64_t latest = 0;
    if (!read_time(store, name, &latest, error))
        return false;
    g_autofree char *previous = previous_row(name);
    if (latest && !write_time(store, previous, MIN(latest, now), error))
        return false;
    return write_time(store, name, MAX(latest, now), error);
}

bool periodic_task_mark_done(Store *store, const char *name, GError **error)
{
    return store_transact(store, mark_done, (char *)name, error);
}
