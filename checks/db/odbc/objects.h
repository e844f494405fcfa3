/* Keys, views and routines from ODBC's catalog functions, for an engine whose own catalog is not read. */
#pragma once

#include "checks/db/object_catalog.h"

extern const ObjectReader odbc_objects;
