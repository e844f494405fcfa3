/* Describes one table of MySQL or MariaDB. */
#pragma once

#include "checks/db/db.h"

MUST_CHECK bool mysql_describe_table(Db *db, DbTable *table, GError **error);
