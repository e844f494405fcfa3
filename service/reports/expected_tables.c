#include "service/reports/expected_tables.h"

#include "service/history/partitions.h"

TableSet *expected_tables_find(const Config *config, Store *store, GError **error)
{
    g_autoptr(Rows) watched = watched_list(store, error);
    if (!watched)
        return NULL;
    TableSet *tables = table_set_new(config);
    for (size_t i = 0; i < watched->count; i++) {
        const char *id = rows_text(watched, i, 0);
        if (!table_set_get(tables, id) && table_glob_may_give(config, id))
            table_set_find_recorded(tables, id);
    }
    return tables;
}

void expected_tables_warn_of_broken(const Config *config)
{
    if (config->broken->len > 0)
        g_warning("%u of the config's entries cannot be checked, such as: %s", config->broken->len,
                  ((const BrokenEntry *)config->broken->pdata[0])->message);
}
