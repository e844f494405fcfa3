/* The SQL of MySQL and MariaDB. */
#pragma once

#include "checks/db/dialect.h"

extern const Dialect dialect_mysql;
