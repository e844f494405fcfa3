/* Fetches the rows of an ODBC result. */
#pragma once

#include "checks/db/odbc/statement.h"

/* Hands the first `query->width` columns of every row to the query's sink, while the caller still waits. */
MUST_CHECK bool odbc_read_rows(OdbcStatement *statement, const DbQuery *query, GError **error);
