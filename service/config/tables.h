/* From the config's entries to the tables that they stand for. */
#pragma once

#include "service/config/broken_entries.h"
#include "service/config/table_entry.h"

typedef struct {
    const Config *config;
    GPtrArray *tables;    /* TableConfig, each with its own name and id; the named ones first */
    GPtrArray *failures;  /* TableResult: an error for each glob whose tables could not be listed, or given ids */
    GPtrArray *unlisted;  /* TableConfig: the globs whose tables could not be listed */
    GPtrArray *unmatched; /* TableConfig: the globs that match no table of their source */
    GPtrArray *searched;  /* TableConfig: the globs whose tables were listed */
    GPtrArray *listed;    /* the names of the globs that had no failure */
    GHashTable *by_id;
    GHashTable *by_valid_id; /* the tables whose id is not UTF-8, by the id that their results have */
    GHashTable *claimed;     /* the source tables that an entry names or a glob has found, as they are spelled */
    GHashTable *named;       /* the tables that entries name, by their source table in any letter case */
    GPtrArray *masking;      /* TableConfig: the globs that set mask_columns, themselves or by a profile */
    GPtrArray *masks;        /* the lists that were joined for single tables */
    GPtrArray *namesakes;    /* from pairing_link_namesakes() */
    GStringChunk *strings;
    bool in_use; /* its tables may be under a check, so a discovery must not change them */
} TableSet;

/* Whether an entry is worth the connection that listing its tables takes. */
typedef bool (*EntryFilter)(const TableConfig *entry, const void *context);

/* The entries that name a table. Connects to nothing. */
TableSet *table_set_new(const Config *config);

/*
 * Only the entries that give exactly these ids, which is much quicker in a large config. NULL unless each id has one.
 * Its tables do not know their namesakes, so they serve a gate and not a check.
 */
TableSet *table_set_new_of(const Config *config, char *const *ids);

/*
 * Adds the source's tables that the globs match. With a filter, it stops after the last glob that passes or shares
 * the source of one that does. Two tables never get one id: the glob then fails, and so does a check of that id if it
 * came from a glob too. A table that a broken entry may be meant for is left out.
 */
void table_set_discover(TableSet *set, const Config *config, EntryFilter wanted, const void *context);

/* Adds the table with this id if a glob whose tables could not be listed would give it. Else NULL. */
const TableConfig *table_set_assume(TableSet *set, const Config *config, const char *id);

/* By id, exactly. NULL if there is none. */
const TableConfig *table_set_get(const TableSet *set, const char *id);

/*
 * The table that a person means by `id`: one in the set, in any letter case, else one that a glob would give, which is
 * added without asking the source whether it exists. The error is its entry's mistake, or suggests the nearest id.
 */
const TableConfig *table_set_find(TableSet *set, const Config *config, const char *id, GError **error);

/* The same for an id from the history or Redis, where a glob's ids that differ in letter case are different tables. */
const TableConfig *table_set_find_recorded(TableSet *set, const char *id);

/* The broken entry that keeps table_set_find() from giving a table for this id; or NULL. */
const BrokenEntry *table_set_broken_entry(TableSet *set, const char *id);

/* What {name} stands for in each table that `naming`, such as ods.ods_{name} or NULL, gives for the glob. */
GPtrArray *table_names_matching(DbPool *connection, const char *naming, const char *glob, char *const *ignored,
                                GError **error);

void table_set_free(TableSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableSet, table_set_free)
