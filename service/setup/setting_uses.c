#include "service/setup/setting_uses.h"

struct SettingUses {
    const Config *config;
    GMutex lock;
    GHashTable *reasons; /* from a node to why it has no effect; NULL once it has had one */
};

SettingUses *setting_uses_new(const Config *config)
{
    SettingUses *uses = g_new0(SettingUses, 1);
    uses->config = config;
    uses->reasons = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_mutex_init(&uses->lock);
    return uses;
}

void setting_uses_free(SettingUses *uses)
{
    g_hash_table_unref(uses->reasons);
    g_mutex_clear(&uses->lock);
    g_free(uses);
}

void setting_uses_add(SettingUses *uses, const config_setting_t *node, const char *why_not)
{
    if (!node)
        return;
    g_mutex_lock(&uses->lock);
    if (!why_not || !g_hash_table_contains(uses->reasons, node))
        g_hash_table_insert(uses->reasons, (void *)node, g_strdup(why_not));
    g_mutex_unlock(&uses->lock);
}

void setting_uses_excuse(SettingUses *uses, const config_setting_t *node)
{
    setting_uses_add(uses, node, NULL);
    for (int i = 0; node && i < config_setting_length(node); i++)
        setting_uses_excuse(uses, config_setting_get_elem(node, (unsigned)i));
}

const config_setting_t *setting_below(const config_setting_t *group, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    for (char **name = names; *name && group; name++)
        group = config_setting_get_member(group, *name);
    return group;
}

/* A `partition` replaces the one below it whole. */
static bool settles(const config_setting_t *layer, const char *path)
{
    return setting_below(layer, g_str_has_prefix(path, "partition.") ? "partition" : path) != NULL;
}

const config_setting_t *setting_uses_node(const SettingUses *uses, const TableConfig *table, const char *path)
{
    const config_setting_t *layer = table->node;
    for (guint below = table->profiles->len + 1; below > 0 && !settles(layer, path); below--)
        layer = below > 1 ? table->profiles->pdata[below - 2] : uses->config->nodes.defaults;
    return setting_below(layer, path);
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    const config_setting_t *first = a;
    const config_setting_t *second = b;
    const int by_line = (int)document_line(first) - (int)document_line(second);
    return by_line != 0 ? by_line : g_strcmp0(config_setting_name(first), config_setting_name(second));
}

void setting_uses_warn(const SettingUses *uses, GPtrArray *warnings)
{
    g_autoptr(GList) nodes = g_list_sort(g_hash_table_get_keys(uses->reasons), compare_places);
    for (const GList *node = nodes; node; node = node->next) {
        const char *why_not = g_hash_table_lookup(uses->reasons, node->data);
        g_autofree char *message = why_not ? g_strconcat("has no effect: ", why_not, NULL) : NULL;
        if (message)
            g_ptr_array_add(warnings, settings_message(uses->config->reader, node->data, message));
    }
}
