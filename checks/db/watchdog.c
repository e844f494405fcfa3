#include "checks/db/watchdog.h"

#include "common/interrupt.h"

enum { POLL_MICROSECONDS = 50 * 1000 };

typedef struct {
    Db *db;
    int64_t deadline;
} Watch;

static GMutex lock;
static GArray *watches;

static gpointer watchdog_loop(G_GNUC_UNUSED gpointer unused)
{
    for (;;) {
        g_usleep(POLL_MICROSECONDS);
        g_mutex_lock(&lock);
        for (guint i = 0; i < watches->len; i++) {
            const Watch *watch = &g_array_index(watches, Watch, i);
            Db *db = watch->db;
            if (db_must_stop(db) || (!interrupt_requested() && g_get_monotonic_time() < watch->deadline))
                continue;
            db->stop = interrupt_requested() ? STOP_INTERRUPT : STOP_TIMEOUT;
            if (db->driver->wake != NULL)
                db->driver->wake(db);
        }
        g_mutex_unlock(&lock);
    }
    return NULL;
}

void watchdog_watch(Db *db, GTimeSpan limit)
{
    g_mutex_lock(&lock);
    if (watches == NULL) {
        watches = g_array_new(FALSE, FALSE, sizeof(Watch));
        g_thread_unref(g_thread_new("watchdog", watchdog_loop, NULL));
    }
    const Watch watch = {.db = db, .deadline = g_get_monotonic_time() + limit};
    g_array_append_val(watches, watch);
    g_mutex_unlock(&lock);
}

void watchdog_release(Db *db)
{
    g_mutex_lock(&lock);
    for (guint i = 0; i < watches->len; i++) {
        if (g_array_index(watches, Watch, i).db == db) {
            g_array_remove_index_fast(watches, i);
            break;
        }
    }
    g_mutex_unlock(&lock);
}
