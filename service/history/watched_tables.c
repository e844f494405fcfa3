#include "service/history/watched_tables.h"

#include "service/history/partition_key.h"

void watched_ask(GArray *statements, const char *table)
{
    statements_add(statements,
                   "SELECT check_count, COALESCE(newest_partition, '') FROM watched_tables WHERE table_id = ?",
                   ARGS(arg_text(table)));
}

WatchedTable watched_from_rows(const Rows *rows)
{
    WatchedTable watched = {0};
    if (rows->count) {
        watched.check_count = rows_int(rows, 0, 0);
        g_strlcpy(watched.newest_partition, rows_text(rows, 0, 1), sizeof watched.newest_partition);
    }
    return watched;
}

bool watched_read(Store *store, const char *table, WatchedTable *watched, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    watched_ask(statements, table);
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    *watched = answers ? watched_from_rows(answers->pdata[0]) : (WatchedTable){0};
    return answers != NULL;
}

#define NEWEST_CHECKED_UP_TO                                                                                           \
    "(SELECT MAX(p.partition_id) FROM partitions p"                                                                    \
    " WHERE p.table_id = watched_tables.table_id AND p.partition_id <= ? AND p.check_id IS NOT NULL)"

bool watched_count_check(Store *store, const char *table, Partition checked, Partition current, GError **error)
{
    const PartitionKey key = partition_key(checked);
    const PartitionKey limit = partition_key(current);
    return store_run(store,
                     "INSERT INTO watched_tables (table_id, check_count, newest_partition) VALUES (?, 1, ?)"
                     " ON CONFLICT (table_id) DO UPDATE SET check_count = watched_tables.check_count + 1,"
                     " newest_partition = CASE WHEN watched_tables.newest_partition > ? THEN " NEWEST_CHECKED_UP_TO
                     " WHEN watched_tables.newest_partition > COALESCE(excluded.newest_partition, '')"
                     " THEN watched_tables.newest_partition ELSE excluded.newest_partition END",
                     ARGS(arg_text(table), arg_text(checked.wall <= current.wall ? key.id : NULL), arg_text(limit.id),
                          arg_text(limit.id)),
                     error);
}

bool watched_find_newest(Store *store, const char *table, Partition current, GError **error)
{
    const PartitionKey limit = partition_key(current);
    return store_run(store, "UPDATE watched_tables SET newest_partition = " NEWEST_CHECKED_UP_TO " WHERE table_id = ?",
                     ARGS(arg_text(limit.id), arg_text(table)), error);
}

Rows *watched_list(Store *store, GError **error)
{
    return store_query(store, "SELECT table_id, next_partition FROM watched_tables ORDER BY table_id", NULL, error);
}

static bool insert_ids(Store *store, void *context, GError **error)
{
    const GPtrArray *ids = context;
    for (guint i = 0; i < ids->len; i++)
        if (!store_run(store, "INSERT INTO watched_tables (table_id) VALUES (?) ON CONFLICT (table_id) DO NOTHING",
                       ARGS(arg_text(ids->pdata[i])), error))
            return false;
    return true;
}

bool watched_add(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(Rows) watched = watched_list(store, error);
    if (!watched)
        return false;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < watched->count; i++)
        g_hash_table_add(known, (char *)rows_text(watched, i, 0));
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    for (guint i = 0; i < ids->len; i++)
        if (!g_hash_table_contains(known, ids->pdata[i]))
            g_ptr_array_add(added, ids->pdata[i]);
    return added->len == 0 || store_transact(store, insert_ids, added, error);
}

bool watched_set_next(Store *store, const char *table, Partition next, GError **error)
{
    const PartitionKey key = partition_key(next);
    return store_run(store,
                     "INSERT INTO watched_tables (table_id, next_partition) VALUES (?, ?)"
                     " ON CONFLICT (table_id) DO UPDATE SET next_partition = excluded.next_partition",
                     ARGS(arg_text(table), arg_text(key.id)), error);
}
