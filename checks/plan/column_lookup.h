/* Finding a table's columns by the names that people, or the other side, give them. */
#pragma once

#include "checks/db/type.h"
#include "common/error.h"

/* The names are borrowed from the table. */
GPtrArray *table_column_names(const DbTable *table);

/* Matches as names_find() does. `*column` is NULL if there is none. */
MUST_CHECK bool table_find_column(const DbTable *table, const char *name, const DbColumn **column, GError **error);

/* The same, but NULL also if the name is ambiguous. */
const DbColumn *table_paired_column(const DbTable *table, const char *name);
