/* The sequences, constraints, views, triggers and routines of MySQL and MariaDB. */
#pragma once

#include "checks/db/object_catalog.h"

extern const ObjectReader mysql_objects;
