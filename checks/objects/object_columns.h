/* The columns that a key or a check is on. */
#pragma once

#include "checks/objects/migration.h"

/* Their names, borrowed: those that the catalog gives, and those in its definition but for an index's WHERE. */
GPtrArray *object_columns(const Migration *migration, const TablePair *pair, Side side, const DbObject *object);

/* "a, b" */
char *object_columns_text(const Migration *migration, const TablePair *pair, Side side, const DbObject *object);

/* Whether the target's columns are the copies of the source's, in any order. */
bool object_columns_pair(const TablePair *pair, const GPtrArray *source, const GPtrArray *target);

/* If it is a check that says json_valid(column) and no more, as MariaDB's JSON type is, that column. Else NULL. */
const DbColumn *object_json_column(const Migration *migration, const TablePair *pair, Side side,
                                   const DbObject *object);
