/* Turns an ODBC call's diagnostic records into a GError, whose kind follows the SQLSTATE. */
#pragma once

#include "checks/db/odbc/session.h"
#include "common/error.h"

/* True if the call succeeded; if not, `error` has the handle's diagnostics. */
MUST_CHECK bool odbc_check(const OdbcSession *session, SQLRETURN code, SQLSMALLINT handle_type, SQLHANDLE handle,
                           GError **error);

/* The engine's own number for the error of the last call on a statement; 0 if there is none. */
SQLINTEGER odbc_native_error(const OdbcSession *session, SQLHSTMT handle);
