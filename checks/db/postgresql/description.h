/* Describes one table of PostgreSQL. */
#pragma once

#include "checks/db/db.h"

MUST_CHECK bool postgresql_describe_table(Db *db, DbTable *table, GError **error);
