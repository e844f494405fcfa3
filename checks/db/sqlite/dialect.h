/* What the SQLite driver needs of its dialect. */
#pragma once

#include "checks/db/type.h"

/* A column with a type as it was declared, which may be anything. A value need not be of that type. */
DbColumn *sqlite_column(const char *name, const char *declared);
