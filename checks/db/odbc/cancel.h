/* Cancels the ODBC call that a session is blocked in. */
#pragma once

#include "checks/db/odbc/statement.h"

/* Around a call that waits for the server, so that odbc_wake() can cancel it. No call may follow a false begin. */
MUST_CHECK bool odbc_begin_wait(OdbcStatement *statement, GError **error);
MUST_CHECK bool odbc_end_wait(OdbcStatement *statement, SQLRETURN code, GError **error);

/* Driver.wake */
void odbc_wake(Db *db);
