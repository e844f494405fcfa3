/* The catalog and types of MySQL and MariaDB. */
#pragma once

#include "checks/db/db.h"

MUST_CHECK bool mysql_catalog_list(Db *db, const char *schema, bool views, GPtrArray *names, GError **error);
MUST_CHECK bool mysql_catalog_describe(Db *db, DbTable *table, GError **error);

/* From a type as it is declared, "decimal(10,2) unsigned", and the name of its character set, or NULL. */
DbColumn *mysql_catalog_column(const char *name, const char *type_name, const char *charset);

/* The rows about one table, of a `select` from information_schema. `rest` follows the conditions that pick them. */
GPtrArray *mysql_catalog_fetch(Db *db, const DbTable *table, const char *select, const char *rest, size_t width,
                               GError **error);
