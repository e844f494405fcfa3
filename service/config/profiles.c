#include "service/config/profiles.h"

static void read_profile(SettingsReader *reader, const config_setting_t *profile, TableConfig *table)
{
    const char *table_name = table->spec.name;
    settings_read(reader, profile, table_settings, table);
    table->spec.name = table_name;
    const config_setting_t *name = config_setting_get_member(profile, "name");
    if (name)
        settings_problem(reader, name, "a profile names no table: put this in an entry of `tables`");
    const config_setting_t *nested = config_setting_get_member(profile, "profile");
    if (nested)
        settings_problem(reader, nested, "a profile takes no other: list both in the table's `profile`");
}

void profiles_check(Config *config)
{
    const config_setting_t *section = config->nodes.profiles;
    if (section && !config_setting_is_group(section)) {
        settings_problem(config->reader, section, "this must be a group, such as { daily = { level = \"L3\"; }; }");
        return;
    }
    for (int i = 0; section && i < config_setting_length(section); i++) {
        const guint known = settings_problems(config->reader)->len;
        TableConfig unused = table_config_default(config->reader);
        read_profile(config->reader, config_setting_get_elem(section, (unsigned)i), &unused);
        g_autoptr(GPtrArray) mistakes = settings_take_problems(config->reader, known);
        config_add_mistakes(config, mistakes);
    }
}

static void report_unknown(const Config *config, const config_setting_t *node, const char *name)
{
    const config_setting_t *section = config->nodes.profiles;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int i = 0; section && config_setting_is_group(section) && i < config_setting_length(section); i++)
        g_ptr_array_add(names, config_setting_name(config_setting_get_elem(section, (unsigned)i)));
    g_autofree char *suggestion = settings_suggest(names, name);
    settings_problem(config->reader, node, "there is no profile %s in `profiles`%s", name, suggestion);
}

static GPtrArray *profiles_of_entry(const Config *config, const config_setting_t *entry)
{
    GPtrArray *profiles = g_ptr_array_new();
    const config_setting_t *node = config_setting_get_member(entry, "profile");
    if (!node && config->nodes.defaults)
        node = config_setting_get_member(config->nodes.defaults, "profile");
    if (!node)
        return profiles;
    const bool several = config_setting_is_array(node) || config_setting_is_list(node);
    for (int i = 0; i < (several ? config_setting_length(node) : 1); i++) {
        const config_setting_t *item = several ? config_setting_get_elem(node, (unsigned)i) : node;
        const char *name = settings_text(config->reader, item, false);
        if (!name)
            continue;
        config_setting_t *profile =
            config->nodes.profiles ? config_setting_get_member(config->nodes.profiles, name) : NULL;
        if (!profile)
            report_unknown(config, item, name);
        else if (g_ptr_array_find(profiles, profile, NULL))
            settings_problem(config->reader, item, "%s is named twice", name);
        else
            g_ptr_array_add(profiles, profile);
    }
    return profiles;
}

void profiles_apply(const Config *config, TableConfig *entry)
{
    entry->profiles =
        settings_keep(config->reader, profiles_of_entry(config, entry->node), (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < entry->profiles->len; i++)
        read_profile(config->reader, entry->profiles->pdata[i], entry);
}
