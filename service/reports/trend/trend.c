#include "service/reports/trend/trend.h"

#include "common/clock.h"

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

void trend_set_window(Trend *trend, Partition first, guint days)
{
    const Partition today = partition_containing(GRAIN_DAY, clock_now() / G_USEC_PER_SEC, trend->config->timezone);
    trend->first = first;
    trend->length = days;
    trend->whole_days = (guint)CLAMP((today.wall - first.wall) / SECONDS_PER_DAY, 0, (int64_t)days);
}

TrendDay *trend_day_of(const Trend *trend, const TableTrend *table, const char *partition)
{
    Partition parsed;
    if (!partition_parse(partition, &parsed, NULL) || parsed.wall < trend->first.wall)
        return NULL;
    const int64_t index = (parsed.wall - trend->first.wall) / SECONDS_PER_DAY;
    return index < trend->length ? &table->days[index] : NULL;
}

TimeRange trend_mornings(const Trend *trend)
{
    GTimeZone *zone = trend->config->timezone;
    return (TimeRange){.start = partition_end(trend->first, zone) * G_USEC_PER_SEC,
                       .end = partition_end(partition_add(trend->first, trend->length), zone) * G_USEC_PER_SEC};
}

bool trend_is_filtered(const Trend *trend)
{
    return trend->filter.tables || trend->filter.owners;
}

static void clear_rule(void *rule)
{
    g_free(((RuleTrend *)rule)->days);
}

TableTrend *trend_table(Trend *trend, const char *id)
{
    TableTrend *table = g_hash_table_lookup(trend->by_id, id);
    if (table)
        return table;
    table = g_new0(TableTrend, 1);
    table->id = g_string_chunk_insert_const(trend->strings, id);
    table->config = table_set_get(trend->expected_tables, id);
    table->broken = table_set_broken_entry(trend->expected_tables, id);
    table->days = g_new0(TrendDay, trend->length);
    table->causes = json_object();
    table->acceptances = json_array();
    table->waivers = json_array();
    table->watched_from = trend->first.wall;
    table->broken_rules = g_array_new(false, false, sizeof(RuleTrend));
    g_array_set_clear_func(table->broken_rules, clear_rule);
    if (table->config) {
        table->level = table->config->spec.rules_only ? "rules" : level_name(table->config->spec.level);
        table->reason = table->config->spec.reason;
        table->owner = table->config->spec.owner;
    } else if (table->broken) {
        table->level = level_name(table->broken->table.spec.level);
        table->owner = table->broken->table.spec.owner;
    }
    g_hash_table_insert(trend->by_id, (char *)table->id, table);
    g_ptr_array_add(trend->tables, table);
    return table;
}

static void free_table(void *data)
{
    TableTrend *table = data;
    g_free(table->days);
    g_array_unref(table->broken_rules);
    json_decref(table->causes);
    json_decref(table->acceptances);
    json_decref(table->waivers);
    json_decref(table->new_columns);
    g_free(table);
}

Trend *trend_new(const Config *config)
{
    Trend *trend = g_new0(Trend, 1);
    trend->config = config;
    trend->tables = g_ptr_array_new_with_free_func(free_table);
    trend->incidents = g_array_new(false, false, sizeof(TrendIncident));
    trend->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    trend->strings = g_string_chunk_new(4096);
    return trend;
}

void trend_free(Trend *trend)
{
    if (!trend)
        return;
    g_ptr_array_unref(trend->tables);
    g_array_unref(trend->incidents);
    g_hash_table_unref(trend->by_id);
    g_string_chunk_free(trend->strings);
    table_set_free(trend->expected_tables);
    g_free(trend);
}
