/* What one entry of `tables` means for a table of a given name. Nothing here connects. */
#pragma once

#include "service/config/config.h"

bool table_entry_is_glob(const TableConfig *entry);

/* The name of its first source connection. */
const char *table_entry_source(const TableConfig *entry);

/* The id that the entry gives the table of that name. */
char *table_entry_id(const TableConfig *entry, const char *name);

/* The id itself, unless it is too long for the indexes of a PostgreSQL history: then its middle is a checksum. */
char *table_id_fitted(const Config *config, const char *id);

/* Tells one glob entry from another in the history: it changes if the glob could find other tables or give other ids.
 */
char *table_glob_identity(const Config *config, const TableConfig *entry);

/* The name of the table to which this glob entry would give `id`, or NULL. */
char *table_entry_name_for(const Config *config, const TableConfig *entry, const char *id);

/* Whether some glob would give a table this id, if the source had it. */
bool table_glob_may_give(const Config *config, const char *id);

bool table_entries_have_glob(const Config *config);

/* Whether one id could match both, as far as the text before the first wildcard, and after the last, can tell. */
bool table_globs_may_overlap(const char *first, const char *second);

/* Whether the glob entry's pattern takes in the source of `table`, whichever entry that table has. */
bool table_entry_covers(const TableConfig *entry, const TableSpec *table);

/*
 * Moves the schema of a glob such as "sales.dim_*" from the spec's name to its source table, and to its target table
 * unless that is set. The tables' names and ids thus leave the schema out. `strings` keeps the new texts.
 */
void table_glob_move_schema(TableSpec *spec, GStringChunk *strings);

/* What {name} stands for if `pattern` is to give `text`, or NULL. */
char *table_name_in(const char *pattern, const char *text);

/* Whether one of the globs matches the name. A glob with a dot may also match schema.name; `schema` may be NULL. */
bool table_is_ignored(char *const *globs, const char *schema, const char *name);
