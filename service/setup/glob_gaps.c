#include "service/setup/glob_gaps.h"

/* NULL if the connection fails, which is reported as its own problem. */
static GPtrArray *list_names(const Config *config, const TableConfig *entry, guint source)
{
    g_autoptr(GError) error = NULL;
    return table_names_matching(entry->spec.sources->pdata[source], entry->spec.side[SOURCE].table, entry->spec.name,
                                config->ignore_tables, &error);
}

/* Only the first source is listed by a run, so that `tick` need not connect to every shard each minute. */
static void warn_of_later_shards(const Config *config, const TableConfig *entry, GPtrArray *warnings)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint source = 0; source < entry->spec.sources->len; source++) {
        g_autoptr(GPtrArray) names = list_names(config, entry, source);
        if (!names)
            return;
        for (guint i = 0; i < names->len; i++) {
            if (!g_hash_table_add(known, g_strdup(names->pdata[i])) || source == 0)
                continue;
            g_autofree char *message = g_strdup_printf(
                "the glob does not find the table %s of %s, since it lists only %s", (const char *)names->pdata[i],
                db_pool_spec(entry->spec.sources->pdata[source])->name, table_entry_source(entry));
            g_ptr_array_add(warnings, settings_message(config->reader, entry->node, message));
        }
    }
}

static const TableConfig *first_glob_for(const Config *config, const char *id)
{
    for (guint i = 0; i < config->entries->len; i++) {
        g_autofree char *name = table_entry_name_for(config, config->entries->pdata[i], id);
        if (name)
            return config->entries->pdata[i];
    }
    return NULL;
}

static bool gate_alike(const TableConfig *first, const TableConfig *second)
{
    return first->signal == second->signal && first->spec.grain == second->spec.grain &&
           first->spec.level == second->spec.level;
}

/* `gate` does not ask the source, so it takes an id for a table of the first glob that could give it. */
static void warn_of_misread_ids(const Config *config, const TableSet *set, GPtrArray *warnings)
{
    g_autoptr(GHashTable) warned = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < set->tables->len; i++) {
        const TableConfig *table = set->tables->pdata[i];
        const TableConfig *first = table->discovered ? first_glob_for(config, table->spec.id) : NULL;
        if (!first || gate_alike(first, table) || !g_hash_table_add(warned, (void *)table->node))
            continue;
        g_autofree char *message =
            g_strdup_printf("`gate %s` would go by an earlier glob, whose signal, grain or level differs: give this "
                            "one ids of its own, with `id`",
                            table->spec.id);
        g_ptr_array_add(warnings, settings_message(config->reader, table->node, message));
    }
}

void glob_gaps_warn(const Config *config, const TableSet *set, GPtrArray *warnings)
{
    for (guint i = 0; i < set->unmatched->len; i++) {
        const TableConfig *entry = set->unmatched->pdata[i];
        g_autofree char *message = g_strdup_printf("the glob %s matches no table of %s; it does not find views",
                                                   entry->spec.name, table_entry_source(entry));
        g_ptr_array_add(warnings, settings_message(config->reader, entry->node, message));
    }
    for (guint i = 0; i < config->entries->len; i++) {
        const TableConfig *entry = config->entries->pdata[i];
        if (table_entry_is_glob(entry) && entry->spec.sources->len > 1)
            warn_of_later_shards(config, entry, warnings);
    }
    warn_of_misread_ids(config, set, warnings);
}
