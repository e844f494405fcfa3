/* SQLite's SQL, catalog and types. */
#pragma once

#include "checks/db/dialect.h"

extern const Dialect dialect_sqlite;

/* A column with a type as it was declared, which may be anything. A value need not be of that type. */
DbColumn *sqlite_column(const char *name, const char *declared);
