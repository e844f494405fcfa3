/*
 * The history's database, SQLite or PostgreSQL. Thread-safe: a transaction keeps other threads waiting. The write lock
 * lets one transaction of all processes at a time decide and write, on both engines.
 *
 * Write SQL that both run, with ? for each value. In schema/NNN_name.sql, BIGSERIAL PRIMARY KEY numbers rows (read it
 * back with RETURNING), a time is TIMESTAMPTZ, a day is DATE, and a yes or no is INTEGER. CREATE OR REPLACE VIEW
 * works on both.
 */
#pragma once

#include "common/error.h"
#include "service/config/store_url.h"
#include "service/history/statement_list.h"

/* A recorded time that is further ahead than this was written under a wrong clock. Less may be skew between hosts. */
#define MAX_CLOCK_SKEW G_TIME_SPAN_HOUR

typedef struct Store Store;

/* Creates the history, private to its owner, or brings it up to date. One from a newer release is left untouched. */
Store *store_open(const char *url, GError **error);

/* For a command that must change nothing. NULL, with no error, if there is no history yet or it is not up to date. */
Store *store_open_if_current(const char *url, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/*
 * Whether store_open() would give a sound history that can be written. Creates nothing, and changes nothing. Adds a
 * string to `warnings` if it cannot store all text.
 */
MUST_CHECK bool store_probe(const char *url, GPtrArray *warnings, GError **error);

/*
 * One statement, and one round trip. It is prepared once for each text, so keep values out of the text.
 * ERROR_USAGE: a value was refused.
 */
Rows *store_query(Store *store, const char *sql, const Arg *args, GError **error);

/* The Rows of each of several SELECTs, in one round trip. Outside a transaction, they all see the same moment. */
GPtrArray *store_query_all(Store *store, const GArray *statements, GError **error);

/* Inside a transaction it does not wait for the server, so its failure may come from a later call or the commit. */
MUST_CHECK bool store_run(Store *store, const char *sql, const Arg *args, GError **error);

/*
 * Inside a transaction: as store_run(), with `into` such as "runs (id, host)". `rows` holds at least one list of Arg.
 * Only a column of text may have NULLs.
 */
MUST_CHECK bool store_insert(Store *store, const char *into, const GPtrArray *rows, GError **error);

/*
 * Runs `work` under the write lock. Commits if it returns true, else rolls back. Inside another transaction, it is part
 * of that one.
 */
typedef bool (*StoreWork)(Store *store, void *context, GError **error);
MUST_CHECK bool store_transact(Store *store, StoreWork work, void *context, GError **error);

/*
 * As store_transact(), but on PostgreSQL the write lock is not taken until store_lock(), so that bulk work keeps no
 * other host waiting. Until then `work` may only write rows that no holder of the lock writes, and what it has read may
 * change. SQLite has no such transactions, and takes the lock at once.
 */
MUST_CHECK bool store_transact_unlocked(Store *store, StoreWork work, void *context, GError **error);

/* Does not wait: the lock is held when the next statement runs. */
MUST_CHECK bool store_lock(Store *store, GError **error);

/* Inside a transaction: a count that grows with each value that is sent with codes in it. See text_codes.h. */
uint64_t store_coded_texts(const Store *store);

/*
 * A lease on a name, which one thread of one process holds at a time, across hosts. It ends when it is released or
 * its process dies, so a killed holder's work can be taken over at once. `*taken` is false if another has it.
 */
MUST_CHECK bool store_lease(Store *store, const char *name, bool *taken, GError **error);
void store_release(Store *store, const char *name);

/* Fills `held` with whether anyone has the lease on each of `names`. It takes none, and so is in nobody's way. */
MUST_CHECK bool store_find_leases(Store *store, const GPtrArray *names, bool *held, GError **error);
