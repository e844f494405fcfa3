/* Limits the load on a server: queries at a time, rows a second, and pauses while it is busy. */
#pragma once

#include "checks/db/pool.h"
#include "checks/scan/resource_budget.h"

/* Runs a query in a reader slot, so that it counts against `jobs`. The caller must not hold a slot already. */
MUST_CHECK bool throttle_query(ResourceBudget *budget, Db *db, const DbQuery *query, GError **error);

/* Waits while the server is busier than the connection's max_active_queries, for at most its max_pause. */
MUST_CHECK bool throttle_wait_until_quiet(Db *db, GError **error);

/* The same, on a session that it takes from the pool and gives back. */
MUST_CHECK bool throttle_wait_on_pool(DbPool *pool, GError **error);

/* Sleeps for as long as these rows cost under max_rows_per_second. */
MUST_CHECK bool throttle_sleep(DbPool *pool, uint64_t rows, GError **error);

/* How many rows an unsliced query reads between two sleeps: few enough that no sleep times the query out. */
uint64_t throttle_batch_rows(const DbPool *pool);
