#include "service/reports/trend/load.h"

#include "common/clock.h"
#include "service/reports/expected_tables.h"

const char *grade_name(DayGrade grade)
{
    static const char *const names[] = {"unchecked", "match", "minor", "late", "error", "warning", "critical"};
    return names[grade];
}

DayLabel trend_day(const Trend *trend, int64_t index)
{
    DayLabel label;
    partition_label(partition_add(trend->first, index), label.text);
    return label;
}

const char *trend_intern(Trend *trend, const char *text)
{
    return text ? g_string_chunk_insert_const(trend->strings, text) : NULL;
}

TableTrend *trend_table(Trend *trend, const char *id)
{
    TableTrend *table = g_hash_table_lookup(trend->by_id, id);
    if (table)
        return table;
    table = g_new0(TableTrend, 1);
    table->id = trend_intern(trend, id);
    table->config = table_set_get(trend->expected_tables, id);
    table->days = g_new0(TrendDay, trend->length);
    table->causes = json_object();
    if (table->config) {
        table->level = level_name(table->config->spec.level);
        table->reason = table->config->spec.reason;
        table->owner = table->config->spec.owner;
    }
    g_hash_table_insert(trend->by_id, (char *)table->id, table);
    g_ptr_array_add(trend->tables, table);
    return table;
}

static void free_table(void *data)
{
    TableTrend *table = data;
    g_free(table->days);
    json_decref(table->causes);
    json_decref(table->new_columns);
    g_free(table);
}

static int compare_ids(gconstpointer a, gconstpointer b)
{
    return strcmp((*(TableTrend *const *)a)->id, (*(TableTrend *const *)b)->id);
}

#define INCIDENTS "SELECT subject, partition_id, problem, kind, opened_at, closed_at FROM incidents WHERE "

/* A day's faults are found on the day after it, so the incidents are those of the window moved on by a day. */
static bool load_incidents(Trend *trend, Store *store, GError **error)
{
    enum { SUBJECT, PARTITION, PROBLEM, KIND, OPENED, CLOSED };
    GTimeZone *zone = trend->config->timezone;
    int64_t start = partition_end(trend->first, zone) * G_USEC_PER_SEC;
    int64_t end = partition_end(partition_add(trend->first, trend->length), zone) * G_USEC_PER_SEC;
    g_autoptr(Rows) rows = store_query(store, INCIDENTS "closed_at >= ? UNION ALL " INCIDENTS "closed_at IS NULL",
                                       ARGS(arg_time(start)), error);
    for (size_t i = 0; rows && i < rows->count; i++) {
        int64_t closed_at = rows_time(rows, i, CLOSED);
        TrendIncident incident = {
            .subject = trend_intern(trend, rows_text(rows, i, SUBJECT)),
            .partition = trend_intern(trend, rows_text(rows, i, PARTITION)),
            .problem = trend_intern(trend, rows_text(rows, i, PROBLEM)),
            .of_table = strcmp(rows_text(rows, i, KIND), "table") == 0,
            .open = !closed_at,
            .lasted = MAX((closed_at ? closed_at : clock_now()) - rows_time(rows, i, OPENED), 0),
        };
        if (rows_time(rows, i, OPENED) < end)
            g_array_append_val(trend->incidents, incident);
    }
    return rows != NULL;
}

static bool choose_window(Trend *trend, Store *store, guint days, const Partition *last, GError **error)
{
    Partition today = partition_containing(GRAIN_DAY, clock_now() / G_USEC_PER_SEC, trend->config->timezone);
    trend->first = last ? partition_add(*last, 1 - (int64_t)days) : partition_add(today, -(int64_t)days);
    trend->whole_days = (guint)CLAMP((today.wall - trend->first.wall) / SECONDS_PER_DAY, 0, (int64_t)days);
    trend->length = days;
    if (last)
        return true;
    g_autoptr(Rows) rows = store_query(store, "SELECT 1 FROM checks WHERE day = ? AND kind <> 'schema' LIMIT 1",
                                       ARGS(arg_text(trend_day(trend, days).text)), error);
    trend->length += rows && rows->count;
    return rows != NULL;
}

Trend *trend_load(const Config *config, Store *store, guint days, const Partition *last, GError **error)
{
    g_autoptr(Trend) trend = g_new0(Trend, 1);
    trend->config = config;
    trend->tables = g_ptr_array_new_with_free_func(free_table);
    trend->incidents = g_array_new(false, false, sizeof(TrendIncident));
    trend->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    trend->strings = g_string_chunk_new(4096);
    trend->expected_tables = expected_tables_read(config, store, error);
    if (!trend->expected_tables || !choose_window(trend, store, days, last, error))
        return NULL;
    for (guint i = 0; i < trend->expected_tables->tables->len; i++)
        trend_table(trend, ((const TableConfig *)trend->expected_tables->tables->pdata[i])->spec.id);
    for (guint day = 0; day < trend->length; day++)
        if (!load_day(trend, store, day, error))
            return NULL;
    if (!load_lookback(trend, store, error) || !load_sizes(trend, store, error) || !load_incidents(trend, store, error))
        return NULL;
    g_ptr_array_sort(trend->tables, compare_ids);
    return g_steal_pointer(&trend);
}

void trend_free(Trend *trend)
{
    if (!trend)
        return;
    g_ptr_array_unref(trend->tables);
    g_array_unref(trend->incidents);
    g_hash_table_unref(trend->by_id);
    g_string_chunk_free(trend->strings);
    if (trend->expected_tables)
        table_set_free(trend->expected_tables);
    g_free(trend);
}
