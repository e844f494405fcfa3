/* Everything that a connection's database holds rows in, for commands that must say what they leave out. */
#pragma once

#include "checks/db/pool.h"

typedef enum { ENTRY_TABLE, ENTRY_VIEW, ENTRY_MATERIALIZED_VIEW, ENTRY_SHADOW_TABLE } CatalogEntryKind;

typedef struct {
    char *schema; /* NULL if the connection finds it by its name alone */
    char *name;
    CatalogEntryKind kind;
    bool readable; /* false if this account may not use its schema */
} CatalogEntry;

/*
 * CatalogEntry, those without a schema first. A table's partitions are not listed. Where the URL names the schema, as
 * in MySQL, only that one is.
 */
GPtrArray *catalog_entries(DbPool *pool, GError **error);

/* Whether any of them is outside the connection's own schema. */
bool catalog_entries_span_schemas(const GPtrArray *entries);

/* Adds to `marks`, a set that frees its strings, the entry that [schema.]name pairs with, if there is one. */
MUST_CHECK bool catalog_mark_entry(DbPool *pool, const char *qualified, GHashTable *marks, GError **error);
bool catalog_entry_is_marked(const CatalogEntry *entry, GHashTable *marks);

/* [schema.]name, as valid UTF-8, for people. */
char *catalog_entry_label(const CatalogEntry *entry);

/* "table", "view", "materialized view" or "shadow table". */
const char *catalog_entry_kind_name(CatalogEntryKind kind);
