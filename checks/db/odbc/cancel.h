/* Cancels the ODBC call that a session is blocked in. */
#pragma once

#include "checks/db/odbc/statement.h"

/* These bracket a call that may block, so that odbc_wake() can cancel it. If the first fails, make no call. */
MUST_CHECK bool odbc_begin_wait(OdbcStatement *statement, GError **error);
MUST_CHECK bool odbc_end_wait(OdbcStatement *statement, SQLRETURN code, GError **error);

/* Driver.wake */
void odbc_wake(Db *db);
