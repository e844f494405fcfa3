/* Logs in, and learns what the driver and its engine are. For a background thread: see call.h. */
#pragma once

#include "checks/db/odbc/session.h"
#include "common/error.h"

MUST_CHECK bool odbc_connect(OdbcSession *session, GError **error);
