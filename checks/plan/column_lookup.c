#include "checks/plan/column_lookup.h"

#include "common/names.h"

GPtrArray *table_column_names(const DbTable *table)
{
    GPtrArray *names = g_ptr_array_sized_new(table->columns->len);
    for (guint i = 0; i < table->columns->len; i++)
        g_ptr_array_add(names, ((const DbColumn *)table->columns->pdata[i])->name);
    return names;
}

bool table_find_column(const DbTable *table, const char *name, const DbColumn **column, GError **error)
{
    g_autoptr(GPtrArray) names = table_column_names(table);
    const char *found = NULL;
    if (!names_find(names, name, &found, error))
        return false;
    *column = found != NULL ? db_table_column(table, found) : NULL;
    return true;
}

const DbColumn *table_paired_column(const DbTable *table, const char *name)
{
    const DbColumn *column = NULL;
    return table_find_column(table, name, &column, NULL) ? column : NULL;
}
