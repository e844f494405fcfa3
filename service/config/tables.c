#include "service/config/tables.h"

#include "checks/plan/table_lookup.h"
#include "common/names.h"
#include "common/template.h"

#include <string.h>

bool table_entry_is_glob(const TableConfig *entry)
{
    return name_is_glob(entry->spec.name);
}

static const char *source_name(const TableConfig *entry)
{
    return db_pool_spec(entry->spec.sources->pdata[0])->name;
}

static char *expand_name(const char *pattern, const TableConfig *entry, const char *name)
{
    return template_replace(pattern, "source", source_name(entry), "name", name, NULL);
}

char *table_entry_id(const TableConfig *entry, const char *name)
{
    return expand_name(entry->spec.id, entry, name);
}

/* [schema.]name at the source. */
static char *source_table(const TableConfig *entry, const char *name)
{
    const char *pattern = entry->spec.side[SOURCE].table;
    return expand_name(pattern ? pattern : "{name}", entry, name);
}

/* The same for every entry that reads this table through this connection. */
static char *source_identity(const TableConfig *entry, const char *name)
{
    g_autofree char *table = source_table(entry, name);
    g_autofree char *folded = g_utf8_casefold(table, -1);
    return g_strconcat(source_name(entry), ":", folded, NULL);
}

/* What {name} stands for if `pattern` is to give `text`, or NULL. */
static char *match_name_pattern(const char *pattern, const char *text)
{
    const char *slot = strstr(pattern, "{name}");
    if (!slot)
        return NULL;
    size_t before = (size_t)(slot - pattern);
    const char *after = slot + strlen("{name}");
    size_t length = strlen(text);
    if (length <= before + strlen(after) || g_ascii_strncasecmp(text, pattern, before) != 0 ||
        g_ascii_strcasecmp(text + length - strlen(after), after) != 0)
        return NULL;
    return g_strndup(text + before, length - before - strlen(after));
}

char *table_entry_name_for(const Config *config, const TableConfig *entry, const char *id)
{
    if (!table_entry_is_glob(entry))
        return NULL;
    g_autofree char *pattern = table_entry_id(entry, "{name}");
    g_autofree char *name = match_name_pattern(pattern, id);
    if (!name || !name_matches(entry->spec.name, name) || name_matches_any(config->ignore_tables, name))
        return NULL;
    return g_steal_pointer(&name);
}

bool table_glob_may_give(const Config *config, const char *id)
{
    for (guint i = 0; i < config->entries->len; i++) {
        g_autofree char *name = table_entry_name_for(config, config->entries->pdata[i], id);
        if (name)
            return true;
    }
    return false;
}

static TableConfig *add_table(TableSet *set, const TableConfig *entry, const char *name, const char *id)
{
    TableConfig *table = g_memdup2(entry, sizeof *entry);
    table->discovered = table_entry_is_glob(entry);
    table->spec.name = g_string_chunk_insert(set->strings, name);
    table->spec.id = g_string_chunk_insert(set->strings, id);
    g_ptr_array_add(set->tables, table);
    g_hash_table_insert(set->by_id, (char *)table->spec.id, table);
    return table;
}

static TableConfig *add_discovered(TableSet *set, const TableConfig *entry, const char *name)
{
    g_autofree char *id = table_entry_id(entry, name);
    g_autofree char *protected = name_quote_if_special(name);
    return add_table(set, entry, protected, id);
}

TableSet *table_set_new(const Config *config)
{
    TableSet *set = g_new0(TableSet, 1);
    set->tables = g_ptr_array_new_with_free_func(g_free);
    set->failures = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    set->unlisted = g_ptr_array_new();
    set->listed = g_ptr_array_new();
    set->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    set->named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    set->matched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    set->strings = g_string_chunk_new(4096);
    for (guint i = 0; i < config->entries->len; i++) {
        const TableConfig *entry = config->entries->pdata[i];
        if (table_entry_is_glob(entry))
            continue;
        g_autofree char *id = table_entry_id(entry, entry->spec.name);
        add_table(set, entry, entry->spec.name, id);
        g_hash_table_add(set->named, source_identity(entry, entry->spec.name));
    }
    return set;
}

static void add_failure(TableSet *set, const TableConfig *entry, const GError *error)
{
    TableSpec spec = entry->spec;
    spec.id = spec.name;
    TableResult *failure = result_new(&spec, NULL);
    result_fail(failure, error);
    if (error_is(error, ERROR_UNREACHABLE))
        failure->unreachable = g_strdup(source_name(entry));
    g_ptr_array_add(set->failures, failure);
}

static void add_match(TableSet *set, const TableConfig *entry, const char *name)
{
    g_autofree char *identity = source_identity(entry, name);
    if (g_hash_table_contains(set->named, identity))
        return;
    g_autofree char *id = table_entry_id(entry, name);
    const TableConfig *other = table_set_get(set, id);
    const TableConfig *first = g_hash_table_lookup(set->matched, identity);
    if (first && first != entry)
        return;
    g_hash_table_insert(set->matched, g_steal_pointer(&identity), (TableConfig *)entry);
    if (!other) {
        add_discovered(set, entry, name);
    } else if (strcmp(source_name(other), source_name(entry)) != 0 && other->discovered) {
        g_autoptr(GError) error = NULL;
        error_set(&error, ERROR_USAGE, "%s and %s both have a table %s: set id = \"{source}.{name}\"",
                  source_name(other), source_name(entry), id);
        add_failure(set, entry, error);
    }
}

GPtrArray *table_names_matching(DbPool *connection, const char *naming, const char *glob, char *const *ignored,
                                GError **error)
{
    naming = naming ? naming : "{name}";
    g_autofree char *pattern = template_replace(naming, "name", glob, NULL);
    g_autoptr(GPtrArray) found = catalog_match(connection, pattern, error);
    if (!found)
        return NULL;
    g_autofree char *schema = NULL;
    g_autofree char *unqualified = NULL;
    name_split(naming, &schema, &unqualified);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < found->len; i++) {
        g_autofree char *name = match_name_pattern(unqualified, found->pdata[i]);
        if (name && !name_matches_any(ignored, name) && !name_matches_any(ignored, found->pdata[i]))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return names;
}

static void discover_entry(TableSet *set, const Config *config, const TableConfig *entry)
{
    guint known = set->failures->len;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = table_names_matching(entry->spec.sources->pdata[0], entry->spec.side[SOURCE].table,
                                                      entry->spec.name, config->ignore_tables, &error);
    if (!names) {
        g_ptr_array_add(set->unlisted, (TableConfig *)entry);
        add_failure(set, entry, error);
    }
    for (guint i = 0; names && i < names->len; i++)
        add_match(set, entry, names->pdata[i]);
    if (set->failures->len == known)
        g_ptr_array_add(set->listed, (char *)entry->spec.name);
}

void table_set_discover(TableSet *set, const Config *config, EntryFilter wanted, const void *context)
{
    guint end = 0;
    for (guint i = 0; i < config->entries->len; i++)
        if (table_entry_is_glob(config->entries->pdata[i]) && (!wanted || wanted(config->entries->pdata[i], context)))
            end = i + 1;
    for (guint i = 0; i < end; i++)
        if (table_entry_is_glob(config->entries->pdata[i]))
            discover_entry(set, config, config->entries->pdata[i]);
}

const TableConfig *table_set_get(const TableSet *set, const char *id)
{
    return g_hash_table_lookup(set->by_id, id);
}

static const TableConfig *assume(TableSet *set, const Config *config, const GPtrArray *entries, const char *id)
{
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *name = table_entry_name_for(config, entries->pdata[i], id);
        if (name) {
            TableConfig *table = add_discovered(set, entries->pdata[i], name);
            table->assumed = true;
            return table;
        }
    }
    return NULL;
}

const TableConfig *table_set_assume(TableSet *set, const Config *config, const char *id)
{
    return table_set_get(set, id) || name_is_glob(id) ? NULL : assume(set, config, set->unlisted, id);
}

const TableConfig *table_set_find(TableSet *set, const Config *config, const char *id, GError **error)
{
    if (table_set_get(set, id))
        return table_set_get(set, id);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < set->tables->len; i++) {
        const TableConfig *table = set->tables->pdata[i];
        if (g_ascii_strcasecmp(table->spec.id, id) == 0)
            return table;
        g_ptr_array_add(ids, (char *)table->spec.id);
    }
    const TableConfig *assumed = assume(set, config, config->entries, id);
    if (assumed)
        return assumed;
    g_autofree char *suggestion = settings_suggest(ids, id);
    error_set(error, ERROR_USAGE, "%s has no table %s%s", config->path, id, suggestion);
    return NULL;
}

void table_set_free(TableSet *set)
{
    if (!set)
        return;
    g_ptr_array_unref(set->tables);
    g_ptr_array_unref(set->failures);
    g_ptr_array_unref(set->unlisted);
    g_ptr_array_unref(set->listed);
    g_hash_table_unref(set->by_id);
    g_hash_table_unref(set->named);
    g_hash_table_unref(set->matched);
    g_string_chunk_free(set->strings);
    g_free(set);
}
