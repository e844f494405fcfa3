/* libpq calls on the history whose every wait has a limit. Failures are of the kinds that backend.h describes. */
#pragma once

#include "common/error.h"

#include <libpq-fe.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

PGconn *history_pg_connect(const char *url, GError **error);

/* The last result of what was just sent, if it succeeded. `sent` is what PQsend… returned. */
PGresult *history_pg_finish(PGconn *connection, int sent, GError **error);

/* Statements that take no values. */
PGresult *history_pg_fetch(PGconn *connection, const char *sql, GError **error);
MUST_CHECK bool history_pg_run(PGconn *connection, const char *sql, GError **error);
