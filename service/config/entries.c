#include "service/config/entries.h"

#include "common/names.h"
#include "service/config/table_entry.h"

#include <string.h>

static bool is_named(const char *pattern, const char *name)
{
    return name_is_glob(pattern) ? name_matches(pattern, name) : strcmp(pattern, name) == 0;
}

static DbPool *find_connection(const Config *config, const char *name)
{
    for (guint i = 0; i < config->connections->len; i++)
        if (strcmp(db_pool_spec(config->connections->pdata[i])->name, name) == 0)
            return config->connections->pdata[i];
    return NULL;
}

/* False without an error if one of them has a problem of its own, which was reported there. */
static bool add_connections(const Config *config, const char *pattern, GPtrArray *found, GError **error)
{
    const config_setting_t *section = config->nodes.connections;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool matched = false;
    for (int i = 0; section && config_setting_is_group(section) && i < config_setting_length(section); i++) {
        char *name = config_setting_name(config_setting_get_elem(section, (unsigned)i));
        g_ptr_array_add(names, name);
        if (!is_named(pattern, name))
            continue;
        DbPool *connection = find_connection(config, name);
        if (!connection)
            return false;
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

static bool claim_id(GHashTable *ids, const TableConfig *entry, GError **error)
{
    const char *table = entry->spec.side[SOURCE].table;
    if (name_is_glob(entry->spec.name) && table && (name_is_glob(table) || !strstr(table, "{name}")))
        return FAIL(error, ERROR_USAGE, "the source_table of a glob must use {name}, and be no glob itself");
    if (name_is_glob(entry->spec.name))
        return strstr(entry->spec.id, "{name}") || FAIL(error, ERROR_USAGE, "the id of a glob must use {name}");
    char *id = table_entry_id(entry, entry->spec.name);
    if (g_hash_table_add(ids, id))
        return true;
    return FAIL(error, ERROR_USAGE, "another entry has the id %s: give one its own, such as id = \"{source}.{name}\"",
                id);
}

static bool finish_entry(const Config *config, TableConfig *entry, GHashTable *ids, GError **error)
{
    if (!connect_entry(config, entry, error))
        return false;
    if (!table_config_finish(entry, error))
        return false;
    return claim_id(ids, entry, error);
}

/* With no source, it is the target's tables that a glob lists, and the target that {source} names. */
static void stand_target_in_for_source(SettingsReader *reader, TableConfig *entry)
{
    entry->spec.rules_only = true;
    entry->source_names = settings_keep(reader, g_new0(char *, 2), g_free);
    entry->source_names[0] = (char *)entry->target_name;
    entry->spec.side[SOURCE] = (SideSpec){.table = entry->spec.side[TARGET].table};
}

static void read_entry(Config *config, const config_setting_t *node, const TableConfig *defaults, GHashTable *ids)
{
    SettingsReader *reader = config->reader;
    guint known = settings_problems(reader)->len;
    TableConfig entry = *defaults;
    settings_read(reader, node, table_settings, &entry);
    if (settings_problems(reader)->len > known)
        return;
    if (!entry.spec.name) {
        settings_problem(reader, node, "name is missing");
        return;
    }
    entry.node = node;
    if (entry.baseline == BASELINE_NONE)
        stand_target_in_for_source(reader, &entry);
    table_glob_move_schema(&entry.spec, config->strings);
    entry.signal = entry.signal && config->signals.configured;
    g_autoptr(GError) error = NULL;
    if (finish_entry(config, &entry, ids, &error))
        g_ptr_array_add(config->entries, g_memdup2(&entry, sizeof entry));
    else if (error)
        settings_problem(reader, node, "%s: %s", entry.spec.name, error->message);
}

void entries_read(Config *config)
{
    TableConfig defaults = table_config_default(config->reader);
    defaults.spec.timezone = config->timezone;
    if (config->nodes.defaults)
        settings_read(config->reader, config->nodes.defaults, table_settings, &defaults);
    const config_setting_t *tables = config->nodes.tables;
    if (!tables || !settings_expect_list(config->reader, tables))
        return;
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < config_setting_length(tables); i++)
        read_entry(config, config_setting_get_elem(tables, (unsigned)i), &defaults, ids);
}
