#include "service/config/tables.h"

#include "checks/plan/relation.h"
#include "checks/plan/table_lookup.h"
#include "checks/plan/target_pairing.h"
#include "common/names.h"
#include "common/template.h"
#include "service/config/id_conflicts.h"

#include <string.h>

/* The connection and the source's table, as the settings spell it. */
static char *source_identity(const TableConfig *table)
{
    g_autofree char *name = relation_table_name(&table->spec, SOURCE);
    return g_strconcat(table_entry_source(table), ":", name, NULL);
}

static char *fold_case(const char *identity)
{
    g_autofree char *valid = g_utf8_make_valid(identity, -1);
    return g_utf8_casefold(valid, -1);
}

static void add_masks(TableSet *set, TableConfig *table, char **added)
{
    g_autoptr(GStrvBuilder) masks = g_strv_builder_new();
    if (table->spec.mask_columns)
        g_strv_builder_addv(masks, (const char **)table->spec.mask_columns);
    g_strv_builder_addv(masks, (const char **)added);
    table->spec.mask_columns = g_strv_builder_end(masks);
    g_ptr_array_add(set->masks, (void *)table->spec.mask_columns);
}

/* What a glob hides stays hidden in a table that takes its other settings from another entry. */
static void add_masks_of_globs(TableSet *set, TableConfig *table)
{
    for (guint i = 0; i < set->masking->len; i++) {
        const TableConfig *glob = set->masking->pdata[i];
        if (glob->node != table->node && table_entry_covers(glob, &table->spec))
            add_masks(set, table, glob->spec.mask_columns);
    }
    for (guint i = 0; i < set->config->broken->len; i++) {
        const BrokenEntry *broken = set->config->broken->pdata[i];
        if (broken_entry_masks(broken, table))
            add_masks(set, table, broken->table.spec.mask_columns);
    }
}

/* The table of that name as the entry gives it. It is not yet in the set. */
static TableConfig make_table(TableSet *set, const TableConfig *entry, const char *name)
{
    TableConfig table = *entry;
    table.discovered = table_entry_is_glob(entry);
    g_autofree char *whole_id = table_entry_id(entry, name);
    g_autofree char *id = table_id_fitted(set->config, whole_id);
    g_autofree char *protected = table.discovered ? name_quote_if_special(name) : g_strdup(name);
    table.spec.name = g_string_chunk_insert(set->strings, protected);
    table.spec.id = g_string_chunk_insert(set->strings, id);
    return table;
}

static TableConfig *add_table(TableSet *set, const TableConfig *made)
{
    TableConfig *table = g_memdup2(made, sizeof *made);
    add_masks_of_globs(set, table);
    g_ptr_array_add(set->tables, table);
    g_hash_table_insert(set->by_id, (char *)table->spec.id, table);
    if (!g_utf8_validate(table->spec.id, -1, NULL))
        g_hash_table_insert(set->by_valid_id, g_utf8_make_valid(table->spec.id, -1), table);
    return table;
}

static void link_namesakes(TableSet *set, guint first)
{
    g_autoptr(GPtrArray) specs = g_ptr_array_sized_new(set->tables->len);
    for (guint i = 0; i < set->tables->len; i++)
        g_ptr_array_add(specs, &((TableConfig *)set->tables->pdata[i])->spec);
    g_ptr_array_add(set->namesakes, pairing_link_namesakes(specs, first));
}

static TableSet *empty_set(const Config *config)
{
    TableSet *set = g_new(TableSet, 1);
    *set = (TableSet){
        .config = config,
        .tables = g_ptr_array_new_with_free_func(g_free),
        .failures = g_ptr_array_new_with_free_func((GDestroyNotify)result_free),
        .unlisted = g_ptr_array_new(),
        .unmatched = g_ptr_array_new(),
        .searched = g_ptr_array_new(),
        .listed = g_ptr_array_new(),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .by_valid_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .claimed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .masking = g_ptr_array_new(),
        .masks = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        .namesakes = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .strings = g_string_chunk_new(4096),
    };
    for (guint i = 0; i < config->entries->len; i++) {
        TableConfig *entry = config->entries->pdata[i];
        if (table_entry_is_glob(entry) && table_config_sets(entry, "mask_columns"))
            g_ptr_array_add(set->masking, entry);
    }
    return set;
}

static void add_named(TableSet *set, const TableConfig *entry)
{
    const TableConfig made = make_table(set, entry, entry->spec.name);
    char *identity = source_identity(&made);
    g_hash_table_insert(set->named, fold_case(identity), add_table(set, &made));
    g_hash_table_add(set->claimed, identity);
}

TableSet *table_set_new(const Config *config)
{
    TableSet *set = empty_set(config);
    for (guint i = 0; i < config->entries->len; i++) {
        const TableConfig *entry = config->entries->pdata[i];
        if (!table_entry_is_glob(entry))
            add_named(set, entry);
    }
    link_namesakes(set, 0);
    return set;
}

/* Most entries are ruled out by their name, without working out their id. */
static bool gives_one_of(const TableConfig *entry, char *const *ids)
{
    bool is_possible = !strstr(entry->spec.id, "{name}");
    for (char *const *id = ids; *id && !is_possible; id++)
        is_possible = strstr(*id, entry->spec.name) != NULL;
    if (!is_possible || table_entry_is_glob(entry))
        return false;
    g_autofree char *id = table_entry_id(entry, entry->spec.name);
    return g_strv_contains((const char *const *)ids, id);
}

TableSet *table_set_new_of(const Config *config, char *const *ids)
{
    g_autoptr(TableSet) set = empty_set(config);
    for (guint i = 0; i < config->entries->len; i++)
        if (gives_one_of(config->entries->pdata[i], ids))
            add_named(set, config->entries->pdata[i]);
    for (char *const *id = ids; *id; id++)
        if (!table_set_get(set, *id))
            return NULL;
    return g_steal_pointer(&set);
}

static void add_failure(TableSet *set, const TableConfig *entry, const GError *error)
{
    TableSpec spec = entry->spec;
    spec.id = spec.name;
    TableResult *failure = result_new(&spec, NULL);
    result_fail(failure, error);
    if (error_is(error, ERROR_UNREACHABLE))
        failure->unreachable = g_strdup(table_entry_source(entry));
    g_ptr_array_add(set->failures, failure);
}

/* The table that already has this id, in the history or, since commands take an id in any letter case, for people. */
static TableConfig *holder_of_id(const TableSet *set, const TableConfig *found, TableConfig *named_alike)
{
    TableConfig *holder = g_hash_table_lookup(set->by_id, found->spec.id);
    g_autofree char *valid = g_utf8_make_valid(found->spec.id, -1);
    if (!holder)
        holder = g_hash_table_lookup(set->by_valid_id, valid);
    if (!holder && named_alike && name_equal_any_case(named_alike->spec.id, found->spec.id))
        holder = named_alike;
    return holder;
}

/* Adds a text to `conflicts` if the table cannot have its id. */
static bool add_match(TableSet *set, const TableConfig *entry, const char *name, GPtrArray *conflicts, GError **error)
{
    const TableConfig found = make_table(set, entry, name);
    g_autofree char *identity = source_identity(&found);
    g_autofree char *folded = fold_case(identity);
    if (!g_hash_table_add(set->claimed, g_steal_pointer(&identity)) || broken_entry_for(set->config, &found))
        return true;
    IdClash clash = ID_CONFLICT;
    TableConfig *named_alike = g_hash_table_lookup(set->named, folded);
    if (named_alike && !id_clash_classify(named_alike, &found, &clash, error))
        return false;
    if (clash == ID_SAME_TABLE)
        return true;
    TableConfig *holder = holder_of_id(set, &found, named_alike);
    if (!holder) {
        add_table(set, &found);
        return true;
    }
    if (!id_clash_classify(holder, &found, &clash, error))
        return false;
    if (clash == ID_SAME_TABLE)
        return true;
    char *text = id_conflict_text(holder, &found);
    g_ptr_array_add(conflicts, text);
    /* A signal or a gate with this id could be meant for either table, so neither may answer. */
    if (holder->discovered)
        holder->spec.pairing.conflict = g_string_chunk_insert(set->strings, text);
    return true;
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
        g_autofree char *name = table_name_in(unqualified, found->pdata[i]);
        if (name && !table_is_ignored(ignored, schema, name) && !table_is_ignored(ignored, schema, found->pdata[i]))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return names;
}

static bool add_matches(TableSet *set, const Config *config, const TableConfig *entry, GPtrArray *conflicts,
                        GError **error)
{
    g_autoptr(GPtrArray) names = table_names_matching(entry->spec.sources->pdata[0], entry->spec.side[SOURCE].table,
                                                      entry->spec.name, config->ignore_tables, error);
    if (!names)
        return false;
    if (names->len == 0)
        g_ptr_array_add(set->unmatched, (TableConfig *)entry);
    for (guint i = 0; i < names->len; i++)
        if (!add_match(set, entry, names->pdata[i], conflicts, error))
            return false;
    g_ptr_array_add(set->searched, (TableConfig *)entry);
    return true;
}

static void discover_entry(TableSet *set, const Config *config, const TableConfig *entry)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) conflicts = g_ptr_array_new_with_free_func(g_free);
    if (!add_matches(set, config, entry, conflicts, &error))
        g_ptr_array_add(set->unlisted, (TableConfig *)entry);
    else if (conflicts->len == 1)
        error_set(&error, ERROR_USAGE, "%s", (const char *)conflicts->pdata[0]);
    else if (conflicts->len > 1)
        error_set(&error, ERROR_USAGE, "%s (and so for %u more)", (const char *)conflicts->pdata[0],
                  conflicts->len - 1);
    if (error)
        add_failure(set, entry, error);
    else
        g_ptr_array_add(set->listed, (char *)entry->spec.name);
}

/* An incident goes by the glob's name, so one `*` that works must not close that of another. */
static void unlist_failed_names(TableSet *set)
{
    for (guint i = 0; i < set->failures->len; i++) {
        const TableResult *failure = set->failures->pdata[i];
        for (guint at = 0; g_ptr_array_find_with_equal_func(set->listed, failure->table, g_str_equal, &at);)
            g_ptr_array_remove_index(set->listed, at);
    }
}

/* A later glob on the same source may hold a table that competes for a target. */
static guint count_entries_to_list(const Config *config, EntryFilter wanted, const void *context)
{
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    guint end = 0;
    for (guint i = 0; i < config->entries->len; i++) {
        const TableConfig *entry = config->entries->pdata[i];
        if (!table_entry_is_glob(entry))
            continue;
        if (!wanted || wanted(entry, context))
            g_hash_table_add(sources, entry->spec.sources->pdata[0]);
        if (g_hash_table_contains(sources, entry->spec.sources->pdata[0]))
            end = i + 1;
    }
    return end;
}

void table_set_discover(TableSet *set, const Config *config, EntryFilter wanted, const void *context)
{
    const guint known = set->tables->len;
    const guint end = count_entries_to_list(config, wanted, context);
    for (guint i = 0; i < end; i++)
        if (table_entry_is_glob(config->entries->pdata[i]))
            discover_entry(set, config, config->entries->pdata[i]);
    unlist_failed_names(set);
    link_namesakes(set, set->in_use ? known : 0);
}

const TableConfig *table_set_get(const TableSet *set, const char *id)
{
    g_autofree char *fitted = table_id_fitted(set->config, id);
    return g_hash_table_lookup(set->by_id, fitted);
}

/* The table that the first of `entries` would give this id. False if none would. */
static bool make_assumed(TableSet *set, const GPtrArray *entries, const char *id, TableConfig *table)
{
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *name = table_entry_name_for(set->config, entries->pdata[i], id);
        if (name) {
            *table = make_table(set, entries->pdata[i], name);
            table->assumed = true;
            return true;
        }
    }
    return false;
}

static const TableConfig *assume(TableSet *set, const Config *config, const GPtrArray *entries, const char *id)
{
    TableConfig table;
    return make_assumed(set, entries, id, &table) && !broken_entry_for(config, &table) ? add_table(set, &table) : NULL;
}

const BrokenEntry *table_set_broken_entry(TableSet *set, const char *id)
{
    const Config *config = set->config;
    if (config->broken->len == 0 || table_set_get(set, id))
        return NULL;
    const BrokenEntry *named = broken_entry_with_id(config, id);
    if (named)
        return named;
    TableConfig table;
    return make_assumed(set, config->entries, id, &table) ? broken_entry_for(config, &table)
                                                          : broken_glob_giving(config, id);
}

const TableConfig *table_set_assume(TableSet *set, const Config *config, const char *id)
{
    return table_set_get(set, id) || name_is_glob(id) ? NULL : assume(set, config, set->unlisted, id);
}

const TableConfig *table_set_find_recorded(TableSet *set, const char *id)
{
    if (table_set_get(set, id))
        return table_set_get(set, id);
    for (guint i = 0; i < set->tables->len; i++) {
        const TableConfig *table = set->tables->pdata[i];
        if (!table->assumed && g_ascii_strcasecmp(table->spec.id, id) == 0)
            return table;
    }
    return assume(set, set->config, set->config->entries, id);
}

const TableConfig *table_set_find(TableSet *set, const Config *config, const char *id, GError **error)
{
    if (table_set_get(set, id))
        return table_set_get(set, id);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    const TableConfig *alike = NULL;
    for (guint i = 0; i < set->tables->len; i++) {
        const TableConfig *table = set->tables->pdata[i];
        g_ptr_array_add(ids, (char *)table->spec.id);
        if (g_ascii_strcasecmp(table->spec.id, id) != 0)
            continue;
        if (alike) {
            error_set(error, ERROR_USAGE, "%s could mean %s or %s; name one of them exactly", id, alike->spec.id,
                      table->spec.id);
            return NULL;
        }
        alike = table;
    }
    const BrokenEntry *broken = alike ? broken_entry_with_id(config, id) : table_set_broken_entry(set, id);
    if (broken) {
        error_set(error, ERROR_USAGE, "the entry for %s has a mistake: %s", id, broken->message);
        return NULL;
    }
    if (alike)
        return alike;
    const TableConfig *assumed = assume(set, config, config->entries, id);
    if (assumed)
        return assumed;
    g_autofree char *suggestion = settings_suggest(ids, id);
    const BrokenEntry *nameless = broken_entry_nameless(config);
    if (nameless)
        error_set(error, ERROR_USAGE, "%s has no table %s, unless this entry is meant for it: %s", config->path, id,
                  nameless->message);
    else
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
    g_ptr_array_unref(set->searched);
    g_ptr_array_unref(set->listed);
    g_hash_table_unref(set->by_id);
    g_hash_table_unref(set->named);
    g_hash_table_unref(set->by_valid_id);
    g_hash_table_unref(set->claimed);
    g_ptr_array_unref(set->unmatched);
    g_ptr_array_unref(set->masking);
    g_ptr_array_unref(set->masks);
    g_ptr_array_unref(set->namesakes);
    g_string_chunk_free(set->strings);
    g_free(set);
}
