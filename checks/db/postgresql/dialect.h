/* PostgreSQL's SQL. */
#pragma once

#include "checks/db/db.h"

extern const Dialect dialect_postgresql;
