/* The SQL of Spark and of Hive. */
#pragma once

#include "checks/db/dialect.h"

extern const Dialect dialect_spark;
extern const Dialect dialect_hive;
