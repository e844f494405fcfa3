/* For engines that speak MySQL's protocol, such as Doris and StarRocks. */
#pragma once

#include "checks/db/db.h"

extern const Dialect dialect_generic_mysql;

/* MySQL's instants are text in the session's zone. If the server refuses to make that UTC, they become zoneless. */
MUST_CHECK bool mysql_resolve_instants(Db *db, GPtrArray *columns, GError **error);
