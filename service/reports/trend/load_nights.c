#include "service/reports/trend/load_nights.h"

#include "service/history/trend_queries.h"
#include "service/reports/trend/decisions.h"
#include "service/reports/trend/load_day.h"
#include "service/reports/trend/nights.h"

static bool load_first_partitions(Trend *trend, Store *store, GError **error)
{
    g_autoptr(GArray) all = trend_query_first_partitions(store, trend->strings, error);
    for (guint i = 0; all && i < all->len; i++) {
        const FirstPartition *first = &g_array_index(all, FirstPartition, i);
        TableTrend *table = g_hash_table_lookup(trend->by_id, first->table);
        Partition partition;
        if (table && first->partition && partition_parse(first->partition, &partition, NULL))
            table->watched_from = partition.wall;
    }
    return all != NULL;
}

static bool load_earlier(Trend *earlier, Store *store, GError **error)
{
    for (guint day = 0; day < earlier->length; day++)
        if (!load_night(earlier, store, day, error))
            return false;
    return load_acceptances(earlier, store, error);
}

bool load_nights(Trend *trend, Store *store, GError **error)
{
    if (!load_first_partitions(trend, store, error))
        return false;
    g_autoptr(Trend) earlier = trend_new(trend->config);
    trend_set_window(earlier, partition_add(trend->first, -(int64_t)trend->days_before), trend->days_before);
    earlier->expected_tables = trend->expected_tables;
    const bool loaded = load_earlier(earlier, store, error);
    for (guint i = 0; loaded && i < trend->tables->len; i++) {
        TableTrend *table = trend->tables->pdata[i];
        TableTrend *then = trend_table(earlier, table->id);
        then->watched_from = table->watched_from;
        table->nights = nights_judge(trend, table);
        table->nights_before = nights_judge(earlier, then);
    }
    earlier->expected_tables = NULL;
    return loaded;
}
