/* Finding tables by the names that people give them. */
#pragma once

#include "checks/db/pool.h"

/* The tables (not views) that match [schema.]glob, sorted, as names without the schema. */
GPtrArray *catalog_match(DbPool *pool, const char *pattern, GError **error);

/* The names of the database's other schemas that hold tables; empty where a connection sees only one. */
GPtrArray *catalog_other_schemas(DbPool *pool, GError **error);

/* Describes the table or view that [schema.]name pairs with. `*table` is NULL if there is none. */
MUST_CHECK bool catalog_describe(DbPool *pool, const char *qualified, DbTable **table, GError **error);

/* The primary key, else the shortest unique key, preferring one with no nullable column; or NULL. */
const DbIndex *catalog_key(const DbTable *table);
