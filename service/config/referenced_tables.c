#include "service/config/referenced_tables.h"

#include "service/config/tables.h"

static bool find_tables(Config *config, const TableSpec *spec, TableSet **set)
{
    bool all = true;
    for (guint i = 0; i < spec_rule_count(spec); i++) {
        Rule *rule = &g_array_index(spec->rules, Rule, i);
        if (rule->kind != RULE_REFERENCES || rule->referenced)
            continue;
        if (!*set)
            *set = settings_keep(config->reader, table_set_new(config), (GDestroyNotify)table_set_free);
        g_autoptr(GError) error = NULL;
        const TableConfig *table = table_set_find(*set, config, rule->table, &error);
        if (table) {
            rule->referenced = &table->spec;
            continue;
        }
        all = rule_fail(rule, &error);
        settings_add_problem(config->reader, error->message);
    }
    return all;
}

void referenced_tables_find(Config *config)
{
    TableSet *set = NULL;
    for (guint i = 0; i < config->entries->len;) {
        if (find_tables(config, &((const TableConfig *)config->entries->pdata[i])->spec, &set))
            i++;
        else
            settings_keep(config->reader, g_ptr_array_steal_index(config->entries, i), g_free);
    }
}

const TableConfig *referenced_table(const Rule *rule)
{
    _Static_assert(offsetof(TableConfig, spec) == 0, "a table begins with its spec");
    return (const TableConfig *)rule->referenced;
}
