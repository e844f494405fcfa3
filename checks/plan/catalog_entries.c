#include "checks/plan/catalog_entries.h"

#include "checks/plan/table_identity.h"
#include "checks/plan/table_lookup.h"
#include "common/names.h"

enum { COLUMN_SCHEMA, COLUMN_NAME, COLUMN_KIND, COLUMN_READABLE, COLUMNS };

static void entry_free(gpointer data)
{
    CatalogEntry *entry = data;
    g_free(entry->schema);
    g_free(entry->name);
    g_free(entry);
}

static void add_entry(GPtrArray *entries, const char *schema, const char *name, CatalogEntryKind kind, bool readable)
{
    CatalogEntry *entry = g_new(CatalogEntry, 1);
    *entry = (CatalogEntry){.schema = g_strdup(schema), .name = g_strdup(name), .kind = kind, .readable = readable};
    g_ptr_array_add(entries, entry);
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
    const CatalogEntry *first = *(CatalogEntry *const *)a;
    const CatalogEntry *second = *(CatalogEntry *const *)b;
    const int by_schema = g_strcmp0(first->schema, second->schema);
    return by_schema != 0 ? by_schema : strcmp(first->name, second->name);
}

static bool add_every_schema(Db *db, void *entries, GError **error)
{
    g_autoptr(GPtrArray) rows = db_fetch_text(db, db->dialect->all_relations, COLUMNS, error);
    for (guint i = 0; rows != NULL && i < rows->len; i++) {
        const char kind = *db_cell(rows, i, COLUMN_KIND);
        add_entry(entries, db_cell(rows, i, COLUMN_SCHEMA), db_cell(rows, i, COLUMN_NAME),
                  kind == 'v'   ? ENTRY_VIEW
                  : kind == 'm' ? ENTRY_MATERIALIZED_VIEW
                                : ENTRY_TABLE,
                  db_cell_number(rows, i, COLUMN_READABLE, 0) != 0);
    }
    return rows != NULL;
}

static bool list_shadow_tables(Db *db, void *names, GError **error)
{
    g_ptr_array_set_size(names, 0);
    return db->dialect->shadow_tables != NULL ? db_fetch_column(db, db->dialect->shadow_tables, names, error) : true;
}

static bool add_own_schema(DbPool *pool, GPtrArray *entries, GError **error)
{
    g_autoptr(GPtrArray) tables = db_pool_tables(pool, NULL, false, error);
    g_autoptr(GPtrArray) all = tables != NULL ? db_pool_tables(pool, NULL, true, error) : NULL;
    g_autoptr(GPtrArray) shadows = g_ptr_array_new_with_free_func(g_free);
    if (all == NULL || !db_pool_run(pool, list_shadow_tables, shadows, error))
        return false;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tables->len; i++) {
        g_hash_table_add(known, tables->pdata[i]);
        add_entry(entries, NULL, tables->pdata[i], ENTRY_TABLE, true);
    }
    for (guint i = 0; i < shadows->len; i++) {
        g_hash_table_add(known, shadows->pdata[i]);
        add_entry(entries, NULL, shadows->pdata[i], ENTRY_SHADOW_TABLE, true);
    }
    for (guint i = 0; i < all->len; i++)
        if (!g_hash_table_contains(known, all->pdata[i]))
            add_entry(entries, NULL, all->pdata[i], ENTRY_VIEW, true);
    return true;
}

GPtrArray *catalog_entries(DbPool *pool, GError **error)
{
    const Dialect *dialect = catalog_dialect(pool, error);
    if (dialect == NULL)
        return NULL;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    const bool listed = dialect->all_relations != NULL ? db_pool_run(pool, add_every_schema, entries, error)
                                                       : add_own_schema(pool, entries, error);
    if (!listed)
        return NULL;
    g_ptr_array_sort(entries, compare_entries);
    return g_steal_pointer(&entries);
}

bool catalog_entries_span_schemas(const GPtrArray *entries)
{
    return entries->len > 0 && ((const CatalogEntry *)entries->pdata[entries->len - 1])->schema != NULL;
}

static char *mark_of(const char *schema, const char *name)
{
    g_autofree char *folded = schema != NULL ? g_ascii_strdown(schema, -1) : NULL;
    return name_qualify(folded, name);
}

/* An entry of the connection's own schema has none, even if the name that led to it has. */
bool catalog_mark_entry(DbPool *pool, const char *qualified, GHashTable *marks, GError **error)
{
    g_autoptr(DbTable) table = NULL;
    if (!catalog_find(pool, qualified, &table, error))
        return false;
    if (table == NULL)
        return true;
    g_autofree char *bare = name_quote_if_special(table->name);
    bool is_own = table->schema == NULL;
    if (!is_own && !catalog_same_table(pool, qualified, bare, &is_own, error))
        return false;
    g_hash_table_add(marks, mark_of(is_own ? NULL : table->schema, table->name));
    return true;
}

bool catalog_entry_is_marked(const CatalogEntry *entry, GHashTable *marks)
{
    g_autofree char *mark = mark_of(entry->schema, entry->name);
    return g_hash_table_contains(marks, mark);
}

char *catalog_entry_label(const CatalogEntry *entry)
{
    g_autofree char *label =
        entry->schema != NULL ? g_strconcat(entry->schema, ".", entry->name, NULL) : g_strdup(entry->name);
    return g_utf8_make_valid(label, -1);
}

const char *catalog_entry_kind_name(CatalogEntryKind kind)
{
    static const char *const names[] = {[ENTRY_TABLE] = "table",
                                        [ENTRY_VIEW] = "view",
                                        [ENTRY_MATERIALIZED_VIEW] = "materialized view",
                                        [ENTRY_SHADOW_TABLE] = "shadow table"};
    return names[kind];
}
