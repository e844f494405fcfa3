/* Writes that go on without a value that the history refuses, as a constraint, a trigger or an index's size may. */
#pragma once

#include "service/history/store.h"

/* What is stored for a refused arg_optional(). */
#define NOT_STORED "(not stored)"

typedef struct TolerantWriter TolerantWriter;

/*
 * Inside a transaction. If a value is refused, what `work` wrote is undone, and it is called again, with each write
 * under a savepoint. Adds to `*refused` the rows that lost a value, or were left out.
 */
typedef bool (*TolerantWork)(TolerantWriter *writer, void *context, GError **error);
MUST_CHECK bool tolerant_write(Store *store, TolerantWork work, void *context, guint *refused, GError **error);

/* Fails if the statement is refused even without its optional values. */
Rows *tolerant_query(TolerantWriter *writer, const char *sql, const Arg *args, GError **error);

/*
 * Adds a row as store_insert() does, in a batch with its neighbours. It is left out if it is refused even without its
 * optional values. `into` must outlive the work.
 */
MUST_CHECK bool tolerant_insert(TolerantWriter *writer, const char *into, const Arg *row, GError **error);
