#include "service/config/entries.h"

#include "common/names.h"
#include "service/config/broken_entries.h"
#include "service/config/connections.h"
#include "service/config/profiles.h"
#include "service/config/table_entry.h"

#include <string.h>

static DbPool *find_connection(const Config *config, const char *name)
{
    for (guint i = 0; i < config->connections->len; i++)
        if (strcmp(db_pool_spec(config->connections->pdata[i])->name, name) == 0)
            return config->connections->pdata[i];
    return NULL;
}

/* If one of them has a mistake of its own, the error is marked with that connection. */
static bool add_connections(const Config *config, const char *pattern, GPtrArray *found, GError **error)
{
    /* No name has a colon, and a URL may hold a password, which the alert on this mistake would repeat. */
    if (strchr(pattern, ':'))
        return FAIL(error, ERROR_USAGE, "a source or target is a name from `connections`, and its URL goes there");
    const config_setting_t *section = config->nodes.connections;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool matched = false;
    for (int i = 0; section && config_setting_is_group(section) && i < config_setting_length(section); i++) {
        char *name = config_setting_name(config_setting_get_elem(section, (unsigned)i));
        g_ptr_array_add(names, name);
        if (!connection_is_named(pattern, name))
            continue;
        DbPool *connection = find_connection(config, name);
        if (!connection) {
            error_set(error, ERROR_USAGE, "the connection %s has a mistake", name);
            error_set_connection(*error, name);
            return false;
        }
        if (!g_ptr_array_find(found, connection, NULL))
            g_ptr_array_add(found, connection);
        matched = true;
    }
    g_autofree char *suggestion = matched ? NULL : settings_suggest(names, pattern);
    return matched || FAIL(error, ERROR_USAGE, "there is no connection %s in `connections`%s", pattern, suggestion);
}

static bool connect_entry(const Config *config, TableConfig *entry, GError **error)
{
    const bool has_source = entry->source_names && entry->source_names[0];
    if (!has_source || !entry->target_name)
        return FAIL(error, ERROR_USAGE, "%s is missing: name a connection here or in `defaults`",
                    has_source || entry->spec.rules_only ? "target" : "source");
    entry->spec.sources = settings_keep(config->reader, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    for (char **pattern = entry->source_names; *pattern; pattern++)
        if (!add_connections(config, *pattern, entry->spec.sources, error))
            return false;
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    if (!add_connections(config, entry->target_name, targets, error))
        return false;
    if (targets->len > 1)
        return FAIL(error, ERROR_USAGE, "target matches several connections");
    entry->spec.target = targets->pdata[0];
    return true;
}

static bool check_glob(const TableConfig *entry, GError **error)
{
    const char *table = entry->spec.side[SOURCE].table;
    if (table && (name_is_glob(table) || !strstr(table, "{name}")))
        return FAIL(error, ERROR_USAGE, "the source_table of a glob must use {name}, and be no glob itself");
    return strstr(entry->spec.id, "{name}") || FAIL(error, ERROR_USAGE, "the id of a glob must use {name}");
}

/* With no source, it is the target's tables that a glob lists, and the target that {source} names. */
static void stand_target_in_for_source(SettingsReader *reader, TableConfig *entry)
{
    entry->spec.rules_only = true;
    entry->source_names = settings_keep(reader, g_new0(char *, 2), g_free);
    entry->source_names[0] = (char *)entry->target_name;
    entry->spec.side[SOURCE] = (SideSpec){.table = entry->spec.side[TARGET].table};
}

static bool finish_entry(const Config *config, TableConfig *entry, GError **error)
{
    if (entry->baseline == BASELINE_NONE)
        stand_target_in_for_source(config->reader, entry);
    table_glob_move_schema(&entry->spec, config->strings);
    entry->signal = entry->signal && config->signals.configured;
    return connect_entry(config, entry, error) && table_config_finish(entry, error) &&
           (!table_entry_is_glob(entry) || check_glob(entry, error));
}

static void add_broken(Config *config, const TableConfig *entry, const GError *error)
{
    const char *connection = error_connection(error);
    if (connection) {
        const GPtrArray *mistakes = g_hash_table_lookup(config->broken_connections, connection);
        broken_entry_add(config, entry, mistakes)->connection = g_string_chunk_insert(config->strings, connection);
        return;
    }
    g_autoptr(GPtrArray) mistakes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = g_strjoin(": ", entry->spec.name, error->message, NULL);
    g_ptr_array_add(mistakes, settings_message(config->reader, entry->node, entry->spec.name ? text : error->message));
    broken_entry_add(config, entry, mistakes);
}

/* `is_partial`: a value of `defaults` was skipped. */
static void read_entry(Config *config, const DocumentEntry *written, TableConfig entry, bool is_partial)
{
    SettingsReader *reader = config->reader;
    const guint known = settings_problems(reader)->len;
    const guint skipped = settings_count_skipped(reader);
    entry.node = written->node;
    profiles_apply(config, &entry);
    settings_read(reader, entry.node, table_settings, &entry);
    g_autoptr(GPtrArray) mistakes = settings_take_problems(reader, known);
    if (written->mistake) {
        g_ptr_array_set_size(mistakes, 0);
        g_ptr_array_add(mistakes, g_strdup(written->mistake));
    }
    if (written->is_unread) {
        broken_entry_add_unread(config, &entry, mistakes);
        return;
    }
    if (mistakes->len > 0) {
        broken_entry_add(config, &entry, mistakes);
        return;
    }
    g_autoptr(GError) error = NULL;
    if (!entry.spec.name)
        error_set(&error, ERROR_USAGE, "name is missing");
    else if (finish_entry(config, &entry, &error))
        g_ptr_array_add(config->entries, g_memdup2(&entry, sizeof entry));
    const bool names_wrong_connection = entry.spec.sources && !entry.spec.target;
    if (error && !names_wrong_connection && (is_partial || settings_count_skipped(reader) > skipped))
        config->unfinished_entries++;
    else if (error)
        add_broken(config, &entry, error);
}

void entries_set_aside(Config *config, guint index, const char *mistake)
{
    const TableConfig *entry = settings_keep(config->reader, g_ptr_array_steal_index(config->entries, index), g_free);
    g_autoptr(GPtrArray) mistakes = g_ptr_array_new();
    g_ptr_array_add(mistakes, (char *)mistake);
    broken_entry_add(config, entry, mistakes);
}

static void note_id(GHashTable *first_with, GHashTable *second_with, const char *id, const config_setting_t *node)
{
    GHashTable *holders = g_hash_table_contains(first_with, id) ? second_with : first_with;
    if (!g_hash_table_contains(holders, id))
        g_hash_table_insert(holders, g_strdup(id), (void *)node);
}

/* A signal or a gate with that id could be meant for either entry, so neither stands. */
static void set_shared_ids_aside(Config *config)
{
    g_autoptr(GHashTable) first_with = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) second_with = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < config->entries->len; i++) {
        const TableConfig *entry = config->entries->pdata[i];
        g_ptr_array_add(ids, table_entry_is_glob(entry) ? NULL : table_entry_id(entry, entry->spec.name));
        if (ids->pdata[i])
            note_id(first_with, second_with, ids->pdata[i], entry->node);
    }
    for (guint i = 0; i < config->broken->len; i++) {
        const BrokenEntry *broken = config->broken->pdata[i];
        if (broken->kind != BROKEN_GLOB && broken->id)
            note_id(first_with, second_with, broken->id, broken->table.node);
    }
    for (guint i = 0, kept = 0; i < ids->len; i++) {
        const char *id = ids->pdata[i];
        const TableConfig *entry = config->entries->pdata[kept];
        const config_setting_t *second = id ? g_hash_table_lookup(second_with, id) : NULL;
        if (!second) {
            kept++;
            continue;
        }
        const config_setting_t *first = g_hash_table_lookup(first_with, id);
        g_autofree char *place = settings_place(config->reader, first);
        g_autofree char *text = g_strdup_printf(
            "another entry has the id %s, at %s: give one its own, such as id = \"{source}.{name}\"", id, place);
        g_autofree char *mistake = settings_message(config->reader, entry->node == first ? second : entry->node, text);
        entries_set_aside(config, kept, mistake);
    }
}

void entries_read(Config *config)
{
    TableConfig defaults = table_config_default(config->reader);
    defaults.spec.timezone = config->timezone;
    const guint skipped = settings_count_skipped(config->reader);
    if (config->nodes.defaults)
        settings_read(config->reader, config->nodes.defaults, table_settings, &defaults);
    const bool is_partial = settings_count_skipped(config->reader) > skipped;
    profiles_check(config);
    if (config->nodes.tables && !settings_expect_list(config->reader, config->nodes.tables))
        return;
    const GArray *written = document_entries(config->document);
    for (guint i = 0; i < written->len; i++) {
        defaults.position = (int)i;
        read_entry(config, &g_array_index(written, DocumentEntry, i), defaults, is_partial);
    }
    set_shared_ids_aside(config);
}
