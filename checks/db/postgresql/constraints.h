/* PostgreSQL's foreign keys and enum labels, from catalogs that every account may read. */
#pragma once

#include "checks/db/db.h"

/* See Dialect.all_foreign_keys and list_enum_labels. */
extern const char postgresql_all_foreign_keys[];
extern const char postgresql_generic_foreign_keys[];
MUST_CHECK bool postgresql_list_enum_labels(Db *db, const DbType *type, GPtrArray *labels, GError **error);
