/* Target tables and schemas whose names were normalised or cut: see common/name_pairing.h. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/spec.h"

/* The target's name for `schema`: itself, unless the target has no table there and another schema fits it. */
char *rewritten_schema(DbPool *target, const char *schema, GError **error);

/* [schema.]name as it is, or with the table's rewritten name if only that finds one. */
char *rewritten_table(DbPool *target, const char *qualified, GError **error);

/*
 * `found` is the [schema.]name that those gave for the table. Fails with ERROR_USAGE if it was rewritten, and another
 * of the source's tables or schemas leads to it too, whether the command names that one or not.
 */
MUST_CHECK bool rewritten_is_unrivalled(const TableSpec *spec, const char *found, GError **error);
