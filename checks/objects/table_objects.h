/* Compares the keys, checks and triggers of a table. */
#pragma once

#include "checks/objects/migration.h"

/* One of those kinds. A key or a check that only the target has gets a note. */
void table_objects_compare(const Migration *migration, const TablePair *pair, ObjectKind kind);
