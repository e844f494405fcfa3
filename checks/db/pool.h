/* A configured database, whose sessions are opened on demand, reused, and kept within max_connections. Thread-safe. */
#pragma once

#include "checks/db/db.h"

typedef struct DbPool DbPool;

/* Stands, with the connection's name, in the message of any failure to connect. */
#define CONNECTION_FAILURE_PREFIX "connection '%s': "

/* Connects to nothing yet. What `spec` points to must outlive the connection. */
DbPool *db_pool_new(const ConnectionSpec *spec);
void db_pool_free(DbPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbPool, db_pool_free)

const ConnectionSpec *db_pool_spec(const DbPool *pool);

/* Known once a session has been opened. */
const Dialect *connection_dialect(DbPool *pool);

/* Waits for a free session. Never call it while holding another, of any connection. */
Db *db_pool_acquire(DbPool *pool, GError **error);

/* NULL if none is to be had at once. */
Db *db_pool_try_acquire(DbPool *pool);
void db_pool_release(DbPool *pool, Db *db);

/* Calls `work` with a session; after a transient failure, again with a new one. */
typedef bool (*SessionWork)(Db *db, void *context, GError **error);
MUST_CHECK bool db_pool_run(DbPool *pool, SessionWork work, void *context, GError **error);

/* Sorted names, read once and kept. NULL for `schema` is the connection's own. The caller unrefs the array. */
GPtrArray *db_pool_tables(DbPool *pool, const char *schema, bool views, GError **error);
void db_pool_forget_tables(DbPool *pool);

/* Counts rows read against max_rows_per_second, and says how long to rest before the next query. */
GTimeSpan db_pool_charge_rows(DbPool *pool, uint64_t rows);

/*
 * Whether to try again after the failure of attempt number `attempt` (from 1). If so, it has waited a while and
 * cleared `*error`, which must be set.
 */
bool db_pool_should_retry(DbPool *pool, uint32_t attempt, GError **error);
