/* Writes that go on without a value that the history refuses, as a constraint, a trigger or an index's size may. */
#pragma once

#include "service/history/store.h"

/* What is stored for a refused arg_optional(). */
#define NOT_STORED "(not stored)"

typedef struct {
    Store *store;
    bool guarded;  /* each statement is tried under a savepoint of its own */
    guint refused; /* statements that lost a value, or were left out */
} TolerantWriter;

/* Inside a transaction. If a value is refused, what `work` wrote is undone, and it is called again, guarded. */
typedef bool (*TolerantWork)(TolerantWriter *writer, void *context, GError **error);
MUST_CHECK bool tolerant_write(TolerantWriter *writer, TolerantWork work, void *context, GError **error);

/* Fails if the statement is refused even without its optional values. */
Rows *tolerant_query(TolerantWriter *writer, const char *sql, const Arg *args, GError **error);

/* Leaves such a statement out instead. */
MUST_CHECK bool tolerant_run(TolerantWriter *writer, const char *sql, const Arg *args, GError **error);
