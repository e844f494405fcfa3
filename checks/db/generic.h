/* For engines that speak PostgreSQL's or MySQL's protocol without being them: plain SELECT, and no setting required. */
#pragma once

#include "checks/db/db.h"

/* The lowest limit of any engine that we know of: Oracle's. */
enum { GENERIC_LIST_ITEMS = 1000 };

/*
 * Follows a statement that an engine is free to refuse: forgives the refusal in `failure`, which may be NULL, and
 * takes it. A lost session or a stop is still a failure.
 */
MUST_CHECK bool generic_ignore_refusal(Db *db, GError *failure, GError **error);

/* Runs each statement of a list that ends with NULL, and forgives refusals. */
MUST_CHECK bool generic_try_each(Db *db, const char *const *statements, GError **error);

/* Column grants may hide the other columns from a catalog, but they make `SELECT *` fail. */
MUST_CHECK bool generic_find_hidden_columns(Db *db, DbTable *table, GError **error);
