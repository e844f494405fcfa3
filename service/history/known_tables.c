#include "service/history/known_tables.h"

#include "common/clock.h"
#include "service/history/partition_key.h"

#include <string.h>

/* Begins the name of a glob's row in `chores`. */
#define LISTING "listing of "

Rows *known_tables_list(Store *store, DateRange range, GError **error)
{
    const PartitionKey first = partition_key(range.first);
    const PartitionKey last = partition_key(range.last);
    return store_query(
        store, "SELECT table_id FROM watched_tables UNION SELECT table_id FROM partitions WHERE day BETWEEN ? AND ?",
        ARGS(arg_text(first.day), arg_text(last.day)), error);
}

GHashTable *known_globs_read(Store *store, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, "SELECT name FROM chores WHERE name LIKE '" LISTING "%'", NULL, error);
    if (!rows)
        return NULL;
    GHashTable *globs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < rows->count; i++)
        g_hash_table_add(globs, g_strdup(rows_text(rows, i, 0) + strlen(LISTING)));
    return globs;
}

static bool insert_globs(Store *store, void *context, GError **error)
{
    const GPtrArray *globs = context;
    for (guint i = 0; i < globs->len; i++) {
        g_autofree char *name = g_strconcat(LISTING, (const char *)globs->pdata[i], NULL);
        if (!store_run(store, "INSERT INTO chores (name, done_at) VALUES (?, ?) ON CONFLICT (name) DO NOTHING",
                       ARGS(arg_text(name), arg_time(clock_now())), error))
            return false;
    }
    return true;
}

bool known_globs_add(Store *store, const GPtrArray *globs, GError **error)
{
    g_autoptr(GHashTable) known = known_globs_read(store, error);
    if (!known)
        return false;
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    for (guint i = 0; i < globs->len; i++)
        if (!g_hash_table_contains(known, globs->pdata[i]))
            g_ptr_array_add(added, globs->pdata[i]);
    return added->len == 0 || store_transact(store, insert_globs, added, error);
}
