#include "service/setup/target_only.h"

#include "checks/model/result.h"
#include "checks/plan/catalog_entries.h"
#include "checks/plan/table_identity.h"
#include "checks/plan/target_pairing.h"
#include "common/names.h"
#include "service/config/tables.h"

/* A name that is ambiguous, or that the server refuses, marks nothing: its own check reports it. */
static bool mark_target(const TableSpec *spec, GHashTable *marks, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *name = pairing_target_name(spec, &failure);
    if (name && catalog_mark_entry(spec->target, name, marks, &failure))
        return true;
    if (error_is_refusal(failure))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool mark_fitting(const TableSpec *common, char *const *ignored, GHashTable *marks, GError **error)
{
    g_autoptr(GPtrArray) names = table_names_matching(common->target, common->side[TARGET].table, "*", ignored, error);
    for (guint i = 0; names && i < names->len; i++) {
        TableSpec spec = *common;
        g_autofree char *name = name_quote_if_special(names->pdata[i]);
        spec.name = name;
        if (!mark_target(&spec, marks, error))
            return false;
    }
    return names != NULL;
}

GPtrArray *target_only_find(const TableSpec *common, const GPtrArray *specs, char *const *ignored, GError **error)
{
    g_autoptr(GPtrArray) entries = catalog_entries(common->target, error);
    if (!entries)
        return NULL;
    g_autoptr(GHashTable) paired = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < specs->len; i++)
        if (!mark_target(specs->pdata[i], paired, error))
            return NULL;
    const bool has_pattern = common->side[TARGET].table != NULL;
    g_autoptr(GHashTable) fitting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (has_pattern && !mark_fitting(common, ignored, fitting, error))
        return NULL;
    bool shared = false;
    if (catalog_entries_span_schemas(entries) &&
        !catalog_shared(common->sources->pdata[0], common->target, &shared, error))
        return NULL;

    guint kept = 0;
    for (guint i = 0; i < entries->len; i++) {
        CatalogEntry *entry = entries->pdata[i];
        const bool in_scope = has_pattern ? catalog_entry_is_marked(entry, fitting)
                                          : entry->readable && !(shared && entry->schema) &&
                                                !table_is_ignored(ignored, entry->schema, entry->name);
        if (entry->kind != ENTRY_TABLE || !in_scope || catalog_entry_is_marked(entry, paired))
            continue;
        entries->pdata[i] = entries->pdata[kept];
        entries->pdata[kept++] = entry;
    }
    g_ptr_array_set_size(entries, (int)kept);
    return g_steal_pointer(&entries);
}

static TableResult *grade(const TableSpec *common, const CatalogEntry *entry)
{
    g_autofree char *label = catalog_entry_label(entry);
    g_autofree char *message = g_strdup_printf("only the target has the table %s", label);
    TableSpec spec = *common;
    spec.id = spec.name = label;
    TableResult *result = result_new(&spec, NULL);
    result->status = STATUS_DIFFER;
    result->method = g_strdup("schema");
    result_add_schema(result, "table", NULL, NULL, label, message)->differs = true;
    result_raise(result, SEVERITY_WARNING, "%s", message);
    return result;
}

/* A warehouse may have thousands of tables in other schemas, so each schema gets one note. Advances `*next`. */
static char *next_note(const GPtrArray *entries, guint *next)
{
    const guint first = *next;
    const char *schema = ((const CatalogEntry *)entries->pdata[first])->schema;
    g_autoptr(GString) labels = g_string_new(NULL);
    do {
        g_autofree char *label = catalog_entry_label(entries->pdata[*next]);
        g_string_append_printf(labels, "%s%s", *next > first ? ", " : "", label);
        (*next)++;
    } while (schema && *next < entries->len &&
             g_strcmp0(((const CatalogEntry *)entries->pdata[*next])->schema, schema) == 0);
    return g_strdup_printf("only the target has the table%s %s", *next - first > 1 ? "s" : "", labels->str);
}

void target_only_report(const GPtrArray *entries, const TableSpec *common, GPtrArray *results, GPtrArray *notes)
{
    for (guint next = 0; next < entries->len;) {
        if (common->exact_schema)
            g_ptr_array_add(results, grade(common, entries->pdata[next++]));
        else
            g_ptr_array_add(notes, next_note(entries, &next));
    }
}
