/* The sessions of one configured connection: opened on demand, reused, and limited as server.h says. Thread-safe. */
#pragma once

#include "checks/db/db.h"
#include "checks/db/probe_report.h"

typedef struct DbPool DbPool;

/* Does not connect. What `spec` points to must outlive the pool. */
DbPool *db_pool_new(const ConnectionSpec *spec);
void db_pool_free(DbPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbPool, db_pool_free)

const ConnectionSpec *db_pool_spec(const DbPool *pool);

/* Waits for a free session. Never call it while holding a session of any pool: that could deadlock. */
Db *db_pool_acquire(DbPool *pool, GError **error);

/* Does not wait for a free session. NULL if there is none, or if connecting fails. */
Db *db_pool_try_acquire(DbPool *pool);

/* For the thread that acquired it. Takes NULL too. A broken session is closed. */
void db_pool_release(DbPool *pool, Db *db);

/* Calls `work` with a session. After a transient failure it tries again with a new one, a few times at most. */
typedef bool (*SessionWork)(Db *db, void *context, GError **error);
MUST_CHECK bool db_pool_run(DbPool *pool, SessionWork work, void *context, GError **error);

/* Sorted table names, cached until db_pool_forget_tables(). A NULL `schema` is the default. The caller unrefs them. */
GPtrArray *db_pool_tables(DbPool *pool, const char *schema, bool views, GError **error);
GPtrArray *db_pool_schemas(DbPool *pool, GError **error); /* likewise; none without Dialect.all_schemas */
void db_pool_forget_tables(DbPool *pool);

/* What `probe` found. One thread runs it for all, and only again once an hour has passed, as it may under `tick`. */
typedef bool (*SessionProbe)(Db *db, ProbeReport *report, GError **error);
MUST_CHECK bool db_pool_probe_report(DbPool *pool, SessionProbe probe, ProbeReport *report, GError **error);

/* As link_speed_measure(). One thread measures for all, and only again once ten minutes have passed. */
MUST_CHECK bool db_pool_link_speed(DbPool *pool, double *speed, GError **error);

/* Counts rows read against max_rows_per_second, and returns how long to pause before the next query. */
GTimeSpan db_pool_charge_rows(DbPool *pool, uint64_t rows);
