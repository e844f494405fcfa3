/* libpq calls on the history whose every wait has a limit. Failures are of the kinds that backend.h describes. */
#pragma once

#include "common/error.h"

#include <libpq-fe.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

PGconn *history_pg_connect(const char *url, GError **error);

/* These set the error and return false: for a result that failed or is NULL, and for a session that cannot go on. */
bool history_pg_fail(const PGconn *connection, const PGresult *result, GError **error);
bool history_pg_fail_lost(const PGconn *connection, GError **error);

/* Waits until all has been sent. */
MUST_CHECK bool history_pg_flush(PGconn *connection, GError **error);

/* Waits until PQgetResult() would not block. */
MUST_CHECK bool history_pg_wait(PGconn *connection, GError **error);

/* Statements that take no values. Gives the last result, if it succeeded. */
PGresult *history_pg_fetch(PGconn *connection, const char *sql, GError **error);
