/* Tables, columns and keys from ODBC's catalog functions, for the generic dialect. */
#pragma once

#include "checks/db/db.h"

MUST_CHECK bool odbc_list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error);
MUST_CHECK bool odbc_describe_table(Db *db, DbTable *table, GError **error);
