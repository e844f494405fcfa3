/* Compares what belongs to no table: views with their triggers, routines, and sequences that number no column. */
#pragma once

#include "checks/objects/migration.h"

MUST_CHECK bool schema_objects_compare(const Migration *migration, GError **error);
