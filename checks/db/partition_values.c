#include "checks/db/partition_values.h"

GHashTable *db_partition_values(Db *db, const DbTable *table, GError **error)
{
    g_autoptr(GHashTable) columns =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    if (db->dialect->list_partitions && !db->dialect->list_partitions(db, table, columns, error))
        return NULL;
    return g_steal_pointer(&columns);
}

GHashTable *partition_values_of(GHashTable *columns, const char *column)
{
    if (!g_hash_table_contains(columns, column))
        g_hash_table_insert(columns, g_strdup(column), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
    return g_hash_table_lookup(columns, column);
}
