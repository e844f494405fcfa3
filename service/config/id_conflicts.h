/* What to do with a table that a glob has found, when another table of the set already answers to its id. */
#pragma once

#include "service/config/config.h"

typedef enum {
    ID_SAME_TABLE, /* the other is that table, or an entry written for it */
    ID_CONFLICT,   /* they are two tables, and one would go unchecked */
} IdClash;

/* `found` is as the glob would add it. May ask the source where a name without a schema leads. */
MUST_CHECK bool id_clash_classify(const TableConfig *other, const TableConfig *found, IdClash *clash, GError **error);

/* Names both tables, and says how to give them ids of their own. */
char *id_conflict_text(const TableConfig *other, const TableConfig *found);
