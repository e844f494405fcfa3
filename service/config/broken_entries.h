/*
 * An entry of `tables` that has a mistake is the error of its own tables alone. What can be read of it is kept, to tell
 * its owner, and so that no glob checks those tables by other settings or answers for their gates.
 */
#pragma once

#include "service/config/config.h"

typedef enum {
    BROKEN_TABLE,
    BROKEN_GLOB,
    BROKEN_NAMELESS,
} BrokenKind;

typedef struct {
    BrokenKind kind;
    TableConfig table;      /* as far as it could be read, with no connections and only the masks that it may add */
    const char *id;         /* of a glob, with {name} in it; NULL if it is nameless and has none */
    const char *subject;    /* what results and alerts call it: its id, its glob, or its place */
    const char *message;    /* the first of its mistakes, each with its place */
    const char *connection; /* if the mistake is in that connection's settings */

    /* Its source table, as far as that is known. The name is folded. */
    const char *source;
    const char *source_schema;
    const char *source_name;
} BrokenEntry;

/* Adds it to config->broken, and its `mistakes`, which are strings, to config->mistakes. */
BrokenEntry *broken_entry_add(Config *config, const TableConfig *entry, const GPtrArray *mistakes);

/* For a file that cannot be read. It takes the tables of every glob, since it may have had entries for them. */
void broken_entry_add_unread(Config *config, const TableConfig *entry, const GPtrArray *mistakes);

/* The one that gives a single table this id, in any letter case; or NULL. */
const BrokenEntry *broken_entry_with_id(const Config *config, const char *id);

/* The first that has neither a name nor an id; or NULL. */
const BrokenEntry *broken_entry_nameless(const Config *config);

/* The first that may be meant for `table`, which a glob gives; or NULL. */
const BrokenEntry *broken_entry_for(const Config *config, const TableConfig *table);

/* The first glob that would give a table this id; or NULL. */
const BrokenEntry *broken_glob_giving(const Config *config, const char *id);

/* Whether `table` must take on its masks, as it would those of a sound glob. */
bool broken_entry_masks(const BrokenEntry *broken, const TableConfig *table);

/* Whether an id or a glob from the command line takes in the entry. */
bool broken_entry_is_selected(const BrokenEntry *broken, const char *pattern);

/* Whether a glob from the command line takes in the entry, or could take one of the tables that it stands for. */
bool broken_entry_may_match(const BrokenEntry *broken, const char *glob);

/* An error, with no partition. */
TableResult *broken_entry_result(const BrokenEntry *broken);
