/* The foreign keys and enum labels of MySQL and MariaDB. */
#pragma once

#include "checks/db/db.h"

/* See Dialect.all_foreign_keys and list_enum_labels. */
extern const char mysql_all_foreign_keys[];
MUST_CHECK bool mysql_list_enum_labels(Db *db, const DbType *type, GPtrArray *labels, GError **error);
