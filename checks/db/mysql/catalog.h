/* The catalog and types of MySQL and MariaDB. */
#pragma once

#include "checks/db/db.h"

MUST_CHECK bool mysql_catalog_list(Db *db, const char *schema, bool views, GPtrArray *names, GError **error);

/* DbType.charset for text in the character set of that name, which may be NULL. */
const char *mysql_legacy_charset(const char *charset);

/* Whether the server gives U+FFFD for several codes of that set, and one of them for U+FFFD. */
bool mysql_maps_to_replacement(const char *charset);

/* From a type as it is declared, "decimal(10,2) unsigned", and the name of its character set, or NULL. */
DbColumn *mysql_catalog_column(const char *name, const char *type_name, const char *charset);

/* Of a type's name in lower case. */
bool mysql_is_spatial(const char *name);

/* The condition that picks one table's rows in information_schema. */
char *mysql_catalog_condition(const Db *db, const DbTable *table);
