/* The sequences, constraints, views, triggers and routines of SQLite. */
#pragma once

#include "checks/db/object_catalog.h"

extern const ObjectReader sqlite_objects;
