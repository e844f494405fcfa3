#include "service/console/http/history_pool.h"

#include "common/interrupt.h"

#include <stdatomic.h>
#include <sys/stat.h>

#define MAX_IDLE (2 * G_TIME_SPAN_SECOND)
#define STOP_POLL (200 * G_TIME_SPAN_MILLISECOND)

/* Only opening a history notices that a newer release has upgraded it. */
#define MAX_AGE G_TIME_SPAN_MINUTE

static const struct {
    guint sessions;
    GTimeSpan patience;
} lane_limits[LANE_COUNT] = {
    [LANE_PROMPT] = {.sessions = 8, .patience = 5 * G_TIME_SPAN_SECOND},
    [LANE_WAITING] = {.sessions = 2, .patience = 30 * G_TIME_SPAN_SECOND},
};

typedef struct {
    guint lent;
    GQueue idle;    /* HistorySession, the last returned first */
    GQueue waiting; /* the GCond of each thread, in order of arrival */
} LaneSessions;

struct HistoryPool {
    GMutex mutex;
    LaneSessions lanes[LANE_COUNT];
    atomic_bool is_down; /* the history could not be opened at the last try */
};

static void session_free(void *data)
{
    HistorySession *session = data;
    store_close(session->store);
    signals_free(session->signals);
    config_generation_unref(session->generation);
    g_free(session);
}

HistoryPool *history_pool_new(void)
{
    return g_new0(HistoryPool, 1);
}

void history_pool_free(HistoryPool *pool)
{
    for (size_t i = 0; i < LANE_COUNT; i++)
        g_queue_clear_full(&pool->lanes[i].idle, session_free);
    g_mutex_clear(&pool->mutex);
    g_free(pool);
}

static void wake_first(LaneSessions *lane)
{
    if (!g_queue_is_empty(&lane->waiting))
        g_cond_signal(g_queue_peek_head(&lane->waiting));
}

/* NULL if the lane stays full. The session may have nothing open. */
static HistorySession *take_session(HistoryPool *pool, PoolLane which)
{
    LaneSessions *lane = &pool->lanes[which];
    const int64_t until = g_get_monotonic_time() + lane_limits[which].patience;
    GCond turn;
    g_cond_init(&turn);
    GList place = {.data = &turn};
    HistorySession *session = NULL;
    g_mutex_lock(&pool->mutex);
    g_queue_push_tail_link(&lane->waiting, &place);
    while (!session && !interrupt_requested() && g_get_monotonic_time() < until) {
        if (lane->waiting.head == &place && lane->lent < lane_limits[which].sessions)
            session = lane->idle.length > 0 ? g_queue_pop_head(&lane->idle) : g_new0(HistorySession, 1);
        else
            g_cond_wait_until(&turn, &pool->mutex, g_get_monotonic_time() + STOP_POLL);
    }
    lane->lent += session != NULL;
    g_queue_unlink(&lane->waiting, &place);
    wake_first(lane);
    g_mutex_unlock(&pool->mutex);
    g_cond_clear(&turn);
    return session;
}

/* 0 if there is no such file. */
static uint64_t history_inode(const char *url)
{
    const char *path = store_sqlite_path(url);
    struct stat file;
    return path && stat(path, &file) == 0 ? file.st_ino : 0;
}

static bool refresh_session(HistorySession *session, ConfigGeneration *generation, GError **error)
{
    const Config *config = config_generation_config(generation);
    if (session->generation != generation) {
        g_clear_pointer(&session->store, store_close);
        signals_free(session->signals);
        config_generation_unref(session->generation);
        session->generation = config_generation_ref(generation);
        session->signals = signals_new(config);
    }
    const uint64_t inode = history_inode(config->history);
    if (session->store && inode == session->inode && g_get_monotonic_time() - session->opened_at < MAX_AGE)
        return true;
    store_close(session->store);
    session->store = store_open(config->history, error);
    session->inode = inode ? inode : history_inode(config->history);
    session->opened_at = g_get_monotonic_time();
    return session->store != NULL;
}

static void log_outage(HistoryPool *pool, const GError *failure)
{
    const bool was_down = atomic_exchange(&pool->is_down, failure != NULL);
    if (failure && !was_down)
        g_warning("%s", failure->message);
    else if (!failure && was_down)
        g_message("the history answers again");
}

HistorySession *history_pool_borrow(HistoryPool *pool, PoolLane lane, ConfigGeneration *generation, GError **error)
{
    HistorySession *session = take_session(pool, lane);
    if (!session && interrupt_requested()) {
        error_set(error, ERROR_INTERRUPTED, "the console is stopping");
        return NULL;
    }
    if (!session) {
        error_set(error, ERROR_TIMEOUT, "the console is busy, or its history is slow: try again");
        return NULL;
    }
    session->lane = lane;
    g_autoptr(GError) failure = NULL;
    const bool opened = refresh_session(session, generation, &failure);
    log_outage(pool, failure);
    if (opened)
        return session;
    g_propagate_error(error, g_steal_pointer(&failure));
    history_pool_return(pool, session, true);
    return NULL;
}

void history_pool_return(HistoryPool *pool, HistorySession *session, bool failed)
{
    if (failed)
        g_clear_pointer(&session->store, store_close);
    LaneSessions *lane = &pool->lanes[session->lane];
    g_mutex_lock(&pool->mutex);
    session->returned_at = g_get_monotonic_time();
    g_queue_push_head(&lane->idle, session);
    lane->lent--;
    wake_first(lane);
    g_mutex_unlock(&pool->mutex);
}

void history_pool_close_idle(HistoryPool *pool)
{
    g_autoptr(GPtrArray) unused = g_ptr_array_new_with_free_func(session_free);
    const int64_t since = g_get_monotonic_time() - MAX_IDLE;
    g_mutex_lock(&pool->mutex);
    for (size_t i = 0; i < LANE_COUNT; i++) {
        GQueue *idle = &pool->lanes[i].idle;
        while (idle->tail && ((const HistorySession *)idle->tail->data)->returned_at < since)
            g_ptr_array_add(unused, g_queue_pop_tail(idle));
    }
    g_mutex_unlock(&pool->mutex);
}
