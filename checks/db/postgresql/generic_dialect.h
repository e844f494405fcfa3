/* For engines that speak PostgreSQL's protocol, such as Greenplum. It uses only the oldest parts of the catalog. */
#pragma once

#include "checks/db/dialect.h"

extern const Dialect dialect_generic_postgresql;
