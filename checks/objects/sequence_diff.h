/* Whether the target's sequences would give out free values. Nothing here advances one. */
#pragma once

#include "checks/objects/migration.h"

/* Each column that either side numbers. */
MUST_CHECK bool sequence_diff_table(const Migration *migration, const TablePair *pair, GError **error);

/* A sequence that numbers no column is held against the source's. `target` is NULL if none was found. */
MUST_CHECK bool sequence_diff_alone(const Migration *migration, const DbObject *source, const DbObject *target,
                                    GError **error);
