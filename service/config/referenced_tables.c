#include "service/config/referenced_tables.h"

#include "service/config/entries.h"
#include "service/config/tables.h"

/* Each id that is not found is a mistake; the error is the first. */
static bool find_tables(Config *config, const TableSpec *spec, TableSet **set, GError **error)
{
    g_autoptr(GPtrArray) mistakes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < spec_rule_count(spec); i++) {
        Rule *rule = &g_array_index(spec->rules, Rule, i);
        if (rule->kind != RULE_REFERENCES || rule->referenced)
            continue;
        if (!*set)
            *set = settings_keep(config->reader, table_set_new(config), (GDestroyNotify)table_set_free);
        g_autoptr(GError) failure = NULL;
        const TableConfig *table = table_set_find(*set, config, rule->table, &failure);
        if (table)
            rule->referenced = &table->spec;
        else if (config->unfinished_entries == 0 && !rule_fail(rule, &failure))
            g_ptr_array_add(mistakes, g_strdup(failure->message));
    }
    config_add_mistakes(config, mistakes);
    return mistakes->len == 0 || FAIL(error, ERROR_USAGE, "%s", (const char *)mistakes->pdata[0]);
}

void referenced_tables_find(Config *config)
{
    TableSet *set = NULL;
    for (guint i = 0; i < config->entries->len;) {
        g_autoptr(GError) error = NULL;
        if (find_tables(config, &((const TableConfig *)config->entries->pdata[i])->spec, &set, &error))
            i++;
        else
            entries_set_aside(config, i, error->message);
    }
}

const TableConfig *referenced_table(const Rule *rule)
{
    _Static_assert(offsetof(TableConfig, spec) == 0, "a table begins with its spec");
    return (const TableConfig *)rule->referenced;
}
