/* From the config's entries to the tables that they stand for. */
#pragma once

#include "service/config/config.h"

typedef struct {
    GPtrArray *tables;   /* TableConfig, each with its own name and id; the named ones first */
    GPtrArray *failures; /* TableResult: an error for each glob whose tables could not be listed */
    GPtrArray *unlisted; /* TableConfig: those globs */
    GPtrArray *listed;   /* the names of the globs that had no failure */
    GHashTable *by_id;
    GHashTable *named;   /* the source tables that entries name, which globs pass over */
    GHashTable *matched; /* those that a glob has found, and that glob */
    GStringChunk *strings;
} TableSet;

/* Whether an entry is worth the connection that listing its tables takes. */
typedef bool (*EntryFilter)(const TableConfig *entry, const void *context);

/* The entries that name a table. Connects to nothing. */
TableSet *table_set_new(const Config *config);

/* Adds the source's tables that the globs match. With a filter, it stops after the last glob that passes. */
void table_set_discover(TableSet *set, const Config *config, EntryFilter wanted, const void *context);

/* Adds the table with this id if a glob whose tables could not be listed would give it. Else NULL. */
const TableConfig *table_set_assume(TableSet *set, const Config *config, const char *id);

/* By id, exactly. NULL if there is none. */
const TableConfig *table_set_get(const TableSet *set, const char *id);

/*
 * The table that a person means by `id`: one in the set, in any letter case, else one that a glob would give, which is
 * added without asking the source whether it exists. The error suggests the nearest id.
 */
const TableConfig *table_set_find(TableSet *set, const Config *config, const char *id, GError **error);

/* What {name} stands for in each table that `naming`, such as ods.ods_{name} or NULL, gives for the glob. */
GPtrArray *table_names_matching(DbPool *connection, const char *naming, const char *glob, char *const *ignored,
                                GError **error);

bool table_entry_is_glob(const TableConfig *entry);

/* Whether some glob would give a table this id, if the source had it. */
bool table_glob_may_give(const Config *config, const char *id);

/* The id that the entry gives the table of that name. */
char *table_entry_id(const TableConfig *entry, const char *name);

/* The name of the table to which this glob entry would give `id`, or NULL. */
char *table_entry_name_for(const Config *config, const TableConfig *entry, const char *id);

void table_set_free(TableSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableSet, table_set_free)
