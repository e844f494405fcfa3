#include "checks/scan/throttle.h"

#include "common/interrupt.h"

enum { MAX_BATCH_ROWS = 4096, SLEEPS_PER_SECOND = 10 };
#define BUSY_POLL G_TIME_SPAN_SECOND

bool throttle_query(ResourceBudget *budget, Db *db, const DbQuery *query, GError **error)
{
    reader_slots_take(budget->readers, db);
    const bool ok = db_query(db, query, error);
    reader_slots_give(budget->readers, db);
    return ok;
}

bool throttle_wait_until_quiet(Db *db, GError **error)
{
    const ConnectionSpec *spec = db->spec;
    const int64_t deadline = g_get_monotonic_time() + spec->max_pause;
    if (spec->max_active_queries > 0 && db->dialect->count_active_queries == NULL)
        return FAIL(error, ERROR_USAGE, "'%s' sets max_active_queries, but the %s dialect cannot count them",
                    spec->name, db->dialect->name);
    for (bool logged = false; spec->max_active_queries > 0; logged = true) {
        g_autoptr(GPtrArray) rows = db_fetch_text(db, db->dialect->count_active_queries, 1, error);
        if (rows == NULL)
            return false;
        const char *active = rows->len > 0 && db_cell(rows, 0, 0) != NULL ? db_cell(rows, 0, 0) : "0";
        if (g_ascii_strtoll(active, NULL, 10) <= spec->max_active_queries)
            break;
        if (g_get_monotonic_time() >= deadline)
            return FAIL(error, ERROR_TIMEOUT, "'%s' stayed over max_active_queries (%u) for all of max_pause (%g s)",
                        spec->name, spec->max_active_queries, (double)spec->max_pause / G_TIME_SPAN_SECOND);
        if (!logged)
            g_info("%s: pausing while it runs %s queries", spec->name, active);
        if (!interrupt_sleep(BUSY_POLL, error))
            return false;
    }
    return true;
}

bool throttle_sleep(DbPool *pool, uint64_t rows, GError **error)
{
    return interrupt_sleep(db_pool_charge_rows(pool, rows), error);
}

uint64_t throttle_batch_rows(const DbPool *pool)
{
    const uint64_t rate = db_pool_spec(pool)->max_rows_per_second;
    return rate > 0 ? CLAMP(rate / SLEEPS_PER_SECOND, 1, MAX_BATCH_ROWS) : MAX_BATCH_ROWS;
}

static bool wait_until_quiet(Db *db, G_GNUC_UNUSED void *context, GError **error)
{
    return throttle_wait_until_quiet(db, error);
}

bool throttle_wait_on_pool(DbPool *pool, GError **error)
{
    return db_pool_run(pool, wait_until_quiet, NULL, error);
}
