/* The sequences, constraints, views, triggers and routines of PostgreSQL. */
#pragma once

#include "checks/db/object_catalog.h"

extern const ObjectReader postgresql_objects;
