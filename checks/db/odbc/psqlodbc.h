/* PostgreSQL through ODBC: a transaction around each read, and undoing what the driver sets as it connects. */
#pragma once

#include "checks/db/odbc/call.h"

/* For the background thread that has just connected. */
MUST_CHECK bool psqlodbc_prepare(OdbcSession *session, GError **error);

/*
 * As odbc_call(), but on PostgreSQL within a transaction that has the read's settings. `statement` is what `work` will
 * run, or NULL if it reads no table's rows.
 */
MUST_CHECK bool odbc_call_to_read(Db *db, const Sql *statement, OdbcWork work, GError **error);
