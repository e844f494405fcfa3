/* Foreign keys, described in the same terms for every engine. No check needs them, so no description holds them. */
#pragma once

#include "checks/db/db.h"

typedef struct {
    char *schema; /* NULL if the connection finds the table by its name alone */
    char *table;
    GPtrArray *columns; /* names, in order */
} DbTableColumns;

typedef struct {
    DbTableColumns child;
    DbTableColumns parent; /* in SQLite it need not exist, and a column's name may be in another case, or empty */
    bool enforced;         /* the engine has checked the rows that there are, and checks new ones */
    bool exact_text;       /* a text matches only the same text: no collation ignores case or trailing spaces */
} DbForeignKey;

/* DbForeignKey: those of the tables that Dialect.all_relations or list_tables gives. Empty if the dialect has none. */
GPtrArray *db_foreign_keys(Db *db, GError **error);
