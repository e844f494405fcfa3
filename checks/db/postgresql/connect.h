/* Opening, waiting on and cancelling a libpq connection, each within a time limit. */
#pragma once

#include "checks/db/db.h"

#include <libpq-fe.h>

MUST_CHECK bool postgresql_check_url(const char *url, GError **error);
PGconn *postgresql_connect(const ConnectionSpec *spec, GError **error);

/* Asks the server to end the running statement, and gives up on one that does not answer. */
void postgresql_cancel(PGconn *connection);

/* Always false. Sets `error` from `result`, or from the connection if `result` is NULL. */
bool postgresql_fail(const PGconn *connection, const PGresult *result, GError **error);
