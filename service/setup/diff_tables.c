#include "service/setup/diff_tables.h"

#include "checks/plan/catalog_entries.h"
#include "checks/plan/relation.h"
#include "checks/plan/table_identity.h"
#include "checks/plan/table_lookup.h"
#include "checks/plan/target_pairing.h"
#include "common/names.h"
#include "service/config/tables.h"

#include <string.h>

static TableSpec *add_table(DiffTables *tables, const TableSpec *common, const char *id, const char *name)
{
    TableSpec *spec = g_memdup2(common, sizeof *common);
    spec->id = g_string_chunk_insert(tables->strings, id);
    spec->name = g_string_chunk_insert(tables->strings, name);
    g_ptr_array_add(tables->specs, spec);
    return spec;
}

static TableSpec spec_of_glob(DiffTables *tables, const TableSpec *common, const char *glob)
{
    TableSpec spec = *common;
    spec.name = g_string_chunk_insert(tables->strings, glob);
    table_glob_move_schema(&spec, tables->strings);
    return spec;
}

static bool add_matches(DiffTables *tables, const TableSpec *common, const char *glob, char *const *ignored,
                        GError **error)
{
    const TableSpec spec = spec_of_glob(tables, common, glob);
    g_autoptr(GPtrArray) names =
        table_names_matching(spec.sources->pdata[0], spec.side[SOURCE].table, spec.name, ignored, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *name = name_quote_if_special(names->pdata[i]);
        add_table(tables, &spec, names->pdata[i], name);
    }
    return names != NULL;
}

static bool add_wanted(DiffTables *tables, const TableSpec *common, const char *wanted, char *const *ignored,
                       GError **error)
{
    const char *equals = strchr(wanted, '=');
    g_autofree char *name = g_strndup(wanted, equals ? (size_t)(equals - wanted) : strlen(wanted));
    const char *target = equals ? equals + 1 : NULL;
    if (!*name || (target && !*target) || !g_utf8_validate(wanted, -1, NULL))
        return FAIL(error, ERROR_USAGE, "\"%s\" is neither TABLE nor TABLE=TARGET_TABLE", wanted);
    TableSpec spec = *common;
    if (target)
        spec.side[TARGET].table = target;

    /* A glob compared with one target table stands for the shards of that table. */
    if (name_is_glob(name) && target && !strstr(target, "{name}")) {
        spec.side[SOURCE].table = g_string_chunk_insert(tables->strings, name);
        add_table(tables, &spec, name, target);
        return true;
    }
    if (!name_is_glob(name)) {
        add_table(tables, &spec, name, name);
        return true;
    }
    guint known = tables->specs->len;
    if (!add_matches(tables, &spec, name, ignored, error))
        return false;
    return tables->specs->len > known || FAIL(error, ERROR_USAGE, "no table of the source matches %s", name);
}

/* Globs over two schemas may find tables of one name. Those go by their schema too. */
static void qualify_repeated_ids(DiffTables *tables)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tables->specs->len; i++) {
        const TableSpec *spec = tables->specs->pdata[i];
        if (!g_hash_table_add(seen, (char *)spec->id))
            g_hash_table_add(repeated, (char *)spec->id);
    }
    for (guint i = 0; i < tables->specs->len; i++) {
        TableSpec *spec = tables->specs->pdata[i];
        if (!g_hash_table_contains(repeated, spec->id))
            continue;
        g_autofree char *qualified = relation_table_name(spec, SOURCE);
        spec->id = g_string_chunk_insert(tables->strings, qualified);
    }
}

static void add_from_other_schema(DiffTables *tables, const TableSpec *common, const CatalogEntry *entry)
{
    g_autofree char *schema = name_quote_if_special(entry->schema);
    g_autofree char *glob = g_strconcat(schema, ".*", NULL);
    const TableSpec spec = spec_of_glob(tables, common, glob);
    g_autofree char *id = catalog_entry_label(entry);
    g_autofree char *name = name_quote_if_special(entry->name);
    add_table(tables, &spec, id, name);
}

static void note_left_out(DiffTables *tables, const CatalogEntry *entry, const char *reason)
{
    g_autofree char *label = catalog_entry_label(entry);
    g_ptr_array_add(tables->notes, g_strdup_printf("the %s %s was not compared: %s",
                                                   catalog_entry_kind_name(entry->kind), label, reason));
}

/* A plain view has no rows of its own. */
static void note_rows_left_out(DiffTables *tables, const CatalogEntry *view)
{
    g_autofree char *label = catalog_entry_label(view);
    if (view->kind == ENTRY_MATERIALIZED_VIEW)
        g_ptr_array_add(
            tables->notes,
            g_strdup_printf("the rows of the materialized view %s are compared only if it is named", label));
}

/* Each is named as its virtual table, an underscore and one word. The names are sorted, and a run gets one note. */
static void note_shadow_tables(DiffTables *tables, const GPtrArray *names)
{
    g_autoptr(GString) endings = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const size_t length = (size_t)(strrchr(name, '_') - name);
        g_string_append_printf(endings, "%s%s", endings->len > 0 ? ", " : "", name + length);
        const char *next = i + 1 < names->len ? names->pdata[i + 1] : "";
        if (strncmp(next, name, length + 1) == 0 && !strchr(next + length + 1, '_'))
            continue;
        g_autofree char *owner = g_utf8_make_valid(name, (gssize)length);
        g_ptr_array_add(tables->notes,
                        g_strdup_printf("the shadow tables that store the virtual table %s were not compared: %s",
                                        owner, endings->str));
        g_string_truncate(endings, 0);
    }
}

/* `compared` has the source tables that are in the list already; see catalog_mark_entry(). */
static bool add_the_rest(DiffTables *tables, const TableSpec *common, GHashTable *compared, char *const *ignored,
                         GError **error)
{
    g_autoptr(GPtrArray) entries = catalog_entries(common->sources->pdata[0], error);
    if (!entries)
        return false;
    bool shared = false;
    if (catalog_entries_span_schemas(entries) &&
        !catalog_shared(common->sources->pdata[0], common->target, &shared, error))
        return false;
    g_autoptr(GPtrArray) shadows = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        const CatalogEntry *entry = entries->pdata[i];
        if (catalog_entry_is_marked(entry, compared))
            continue;
        if (table_is_ignored(ignored, entry->schema, entry->name))
            g_ptr_array_add(tables->ignored, catalog_entry_label(entry));
        else if (!entry->readable)
            note_left_out(tables, entry, "this account may not use its schema");
        else if (entry->kind == ENTRY_SHADOW_TABLE)
            g_ptr_array_add(shadows, entry->name);
        else if (entry->kind != ENTRY_TABLE && tables->with_objects)
            note_rows_left_out(tables, entry);
        else if (entry->kind != ENTRY_TABLE)
            note_left_out(tables, entry, "a view is compared only if it is named");
        else if (common->side[SOURCE].table)
            note_left_out(tables, entry, "--source-table does not give its name");
        else if (entry->schema && shared)
            note_left_out(tables, entry, "both sides are one database");
        else if (entry->schema)
            add_from_other_schema(tables, common, entry);
        else
            note_left_out(tables, entry, "it was created after the tables were listed");
    }
    note_shadow_tables(tables, shadows);
    return true;
}

/* A pattern such as ods.{name} gives the tables of several schemas one target, which only the first can have. */
static void refuse_repeated_targets(DiffTables *tables)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < tables->specs->len; i++) {
        TableSpec *spec = tables->specs->pdata[i];
        g_autofree char *target = relation_table_name(spec, TARGET);
        const TableSpec *owner = g_hash_table_lookup(owners, target);
        if (!owner) {
            g_hash_table_insert(owners, g_steal_pointer(&target), spec);
            continue;
        }
        g_autofree char *conflict = g_strdup_printf(
            "--target-table gives both %s and %s the table %s: name each one's target table, or leave one out",
            owner->id, spec->id, target);
        spec->pairing.conflict = g_string_chunk_insert(tables->strings, conflict);
    }
}

static bool note_unlisted_schemas(DiffTables *tables, DbPool *source, GError **error)
{
    const Dialect *dialect = catalog_dialect(source, error);
    if (dialect && !dialect->all_relations && !dialect->schema_of)
        g_ptr_array_add(tables->notes,
                        g_strdup("only the source's own schema was listed: name any other as 'SCHEMA.*'"));
    return dialect != NULL;
}

static bool add_everything(DiffTables *tables, const TableSpec *common, char *const *ignored, GError **error)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        const SideSpec *spec = &common->side[side];
        if (spec->query || (spec->table && !strstr(spec->table, "{name}")))
            return FAIL(error, ERROR_USAGE, "--%s-%s stands for one table, so name that table after the URLs",
                        side_name(side), spec->query ? "query" : "table");
    }
    if (!add_matches(tables, common, "*", ignored, error))
        return false;
    g_autoptr(GHashTable) compared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < tables->specs->len; i++) {
        g_autofree char *name = relation_table_name(tables->specs->pdata[i], SOURCE);
        if (!catalog_mark_entry(common->sources->pdata[0], name, compared, error))
            return false;
    }
    if (!add_the_rest(tables, common, compared, ignored, error))
        return false;
    refuse_repeated_targets(tables);
    if (tables->specs->len == 0 && tables->notes->len > 0)
        return FAIL(error, ERROR_USAGE, "the source has no tables to compare: %s",
                    (const char *)tables->notes->pdata[0]);
    if (tables->specs->len == 0)
        return FAIL(error, ERROR_USAGE, "the source has no tables: does its URL name the right database?");
    return note_unlisted_schemas(tables, common->sources->pdata[0], error);
}

DiffTables *diff_tables_new(const TableSpec *common, char *const *wanted, char *const *ignored, bool with_objects,
                            GError **error)
{
    g_autoptr(DiffTables) tables = g_new0(DiffTables, 1);
    tables->specs = g_ptr_array_new_with_free_func(g_free);
    tables->notes = g_ptr_array_new_with_free_func(g_free);
    tables->ignored = g_ptr_array_new_with_free_func(g_free);
    tables->with_objects = with_objects;
    tables->strings = g_string_chunk_new(4096);
    if (!*wanted && !add_everything(tables, common, ignored, error))
        return NULL;
    for (; *wanted; wanted++)
        if (!add_wanted(tables, common, *wanted, ignored, error))
            return NULL;
    qualify_repeated_ids(tables);
    tables->namesakes = pairing_link_namesakes(tables->specs, 0);
    return g_steal_pointer(&tables);
}

void diff_tables_free(DiffTables *tables)
{
    if (!tables)
        return;
    g_ptr_array_unref(tables->specs);
    g_ptr_array_unref(tables->notes);
    g_ptr_array_unref(tables->ignored);
    g_clear_pointer(&tables->namesakes, g_hash_table_unref);
    g_string_chunk_free(tables->strings);
    g_free(tables);
}
