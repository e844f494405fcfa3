/* Finding tables by the names that people give them. */
#pragma once

#include "checks/db/pool.h"

/* The tables (not views) that match [schema.]glob, sorted, as names without the schema. */
GPtrArray *catalog_match(DbPool *pool, const char *pattern, GError **error);

/* Connects, unless a session is idle. */
const Dialect *catalog_dialect(DbPool *pool, GError **error);

/* Like catalog_describe(), but from the list of names alone: `*table` has its name and no columns. */
MUST_CHECK bool catalog_find(DbPool *pool, const char *qualified, DbTable **table, GError **error);

/* Describes the table or view that [schema.]name pairs with. `*table` is NULL if there is none. */
MUST_CHECK bool catalog_describe(DbPool *pool, const char *qualified, DbTable **table, GError **error);

/* The primary key, else the shortest unique key, preferring one with no nullable column; or NULL. */
const DbIndex *catalog_key(const DbTable *table);
