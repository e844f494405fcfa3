/* The console's sessions on the history and Redis. Each is lent to one request at a time. Thread-safe. */
#pragma once

#include "service/console/http/served_config.h"
#include "service/history/store.h"
#include "service/schedule/signals.h"

/* Each has sessions of its own, so that gates which wait cannot keep a page from one. */
typedef enum { LANE_PROMPT, LANE_WAITING, LANE_COUNT } PoolLane;

typedef struct HistoryPool HistoryPool;

typedef struct {
    Store *store;
    Signals *signals; /* or NULL */

    /* The pool's own. */
    PoolLane lane;
    ConfigGeneration *generation;
    uint64_t inode; /* of an SQLite history, when `store` was opened */
    int64_t opened_at;
    int64_t returned_at;
} HistorySession;

/* Connects to nothing yet. */
HistoryPool *history_pool_new(void);
void history_pool_free(HistoryPool *pool);

/* Fails if the history cannot be opened, or if the lane stays full. */
HistorySession *history_pool_borrow(HistoryPool *pool, PoolLane lane, ConfigGeneration *generation, GError **error);

/* After a failure the history is opened anew, since it may have been restored or upgraded. */
void history_pool_return(HistoryPool *pool, HistorySession *session, bool failed);

/* Call it often. An SQLite history is whole in its one file only while nobody has it open. */
void history_pool_close_idle(HistoryPool *pool);
