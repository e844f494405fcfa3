/* Cancels the ODBC call that a session is blocked in. */
#pragma once

#include "checks/db/odbc/session.h"

/* For a background thread, with an OdbcSession that is `stopping`. */
void odbc_cancel(void *data);
