/* Trino's SQL and type names. The catalog is the connection's, so a table's qualifier is its schema. */
#pragma once

#include "checks/db/cluster/type_name.h"
#include "checks/db/dialect.h"

extern const Dialect dialect_trino;
extern const NamedType trino_types[];
