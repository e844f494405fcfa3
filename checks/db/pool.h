/* A configured database, whose sessions are opened on demand, reused, and kept within max_connections. Thread-safe. */
#pragma once

#include "checks/db/db.h"

typedef struct Connection Connection;

/* Stands, with the connection's name, in the message of any failure to connect. */
#define CONNECTION_FAILURE_PREFIX "connection '%s': "

/* Connects to nothing yet. What `spec` points to must outlive the connection. */
Connection *connection_new(const ConnectionSpec *spec);
void connection_free(Connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Connection, connection_free)

const ConnectionSpec *connection_spec(const Connection *connection);

/* Known once a session has been opened. */
const Dialect *connection_dialect(Connection *connection);

/* Waits for a free session. Never call it while holding another, of any connection. */
Db *connection_acquire(Connection *connection, GError **error);

/* NULL if none is to be had at once. */
Db *connection_try_acquire(Connection *connection);
void connection_release(Connection *connection, Db *db);

/* Calls `work` with a session; after a transient failure, again with a new one. */
typedef bool (*SessionWork)(Db *db, void *context, GError **error);
MUST_CHECK bool connection_run(Connection *connection, SessionWork work, void *context, GError **error);

/* Sorted names, read once and kept. NULL for `schema` is the connection's own. The caller unrefs the array. */
GPtrArray *connection_tables(Connection *connection, const char *schema, bool views, GError **error);
void connection_forget_tables(Connection *connection);

/* Counts rows read against max_rows_per_second, and says how long to rest before the next query. */
GTimeSpan connection_charge_rows(Connection *connection, uint64_t rows);

/*
 * Whether to try again after the failure of attempt number `attempt` (from 1). If so, it has waited a while and
 * cleared `*error`, which must be set.
 */
bool connection_should_retry(Connection *connection, uint32_t attempt, GError **error);
