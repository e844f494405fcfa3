/* Binds values to a statement's question marks. */
#pragma once

#include "checks/db/odbc/statement.h"

/* `values` holds a Value for each, or is NULL. They are copied. */
MUST_CHECK bool odbc_bind_parameters(OdbcStatement *statement, const GArray *values, GError **error);
