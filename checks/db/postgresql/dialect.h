/* PostgreSQL's SQL. */
#pragma once

#include "checks/db/db.h"

extern const Dialect dialect_postgresql;

/* The connection's zone, as a literal for the TimeZone setting. */
char *postgresql_zone_setting(const Db *db);

#define ROW_SECURITY_CAVEAT "allow_row_security is set, so rows that a policy hides from this account were not checked"
