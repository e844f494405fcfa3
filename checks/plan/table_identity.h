/* Whether two names, or two connections, lead to the same tables. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/spec.h"

/* Whether both [schema.]names are those of one table or view that exists. */
MUST_CHECK bool catalog_same_table(DbPool *pool, const char *first, const char *second, bool *same, GError **error);

/* Whether schema.name is the same table through both connections. A replica counts as another database. */
MUST_CHECK bool catalog_shared(DbPool *first, DbPool *second, bool *shared, GError **error);

/* Whether a [schema.]name through each of two connections is one table that exists. */
MUST_CHECK bool catalog_same_table_across(DbPool *const pools[SIDES], char *const names[SIDES], bool *same,
                                          GError **error);
