#include "service/reports/trend/load.h"

#include "common/clock.h"
#include "service/history/trend_queries.h"
#include "service/reports/expected_tables.h"
#include "service/reports/trend/load_day.h"
#include "service/reports/trend/load_lookback.h"
#include "service/reports/trend/load_rules.h"
#include "service/reports/trend/load_sizes.h"

static int compare_ids(gconstpointer a, gconstpointer b)
{
    return strcmp((*(TableTrend *const *)a)->id, (*(TableTrend *const *)b)->id);
}

/*
 * A day's problems are found on the day after it, so the incidents are those of the window shifted by a day. One that
 * was opened or closed under a wrong clock has no known duration, and is left out.
 */
static bool load_incidents(Trend *trend, Store *store, GError **error)
{
    GTimeZone *zone = trend->config->timezone;
    int64_t start = partition_end(trend->first, zone) * G_USEC_PER_SEC;
    int64_t end = partition_end(partition_add(trend->first, trend->length), zone) * G_USEC_PER_SEC;
    g_autoptr(GArray) periods = trend_query_incidents(store, start, trend->strings, error);
    for (guint i = 0; periods && i < periods->len; i++) {
        const IncidentPeriod *period = &g_array_index(periods, IncidentPeriod, i);
        if (period->opened_at >= end || MAX(period->opened_at, period->closed_at) > clock_now() + MAX_CLOCK_SKEW)
            continue;
        TrendIncident incident = {
            .subject = period->subject,
            .partition = period->partition,
            .problem = period->problem,
            .of_table = period->of_table,
            .open = !period->closed_at,
            .lasted = MAX((period->closed_at ? period->closed_at : clock_now()) - period->opened_at, 0),
        };
        g_array_append_val(trend->incidents, incident);
    }
    return periods != NULL;
}

static bool choose_window(Trend *trend, Store *store, guint days, const Partition *last, GError **error)
{
    Partition today = partition_containing(GRAIN_DAY, clock_now() / G_USEC_PER_SEC, trend->config->timezone);
    trend->first = last ? partition_add(*last, 1 - (int64_t)days) : partition_add(today, -(int64_t)days);
    trend->whole_days = (guint)CLAMP((today.wall - trend->first.wall) / SECONDS_PER_DAY, 0, (int64_t)days);
    bool with_today = false;
    if (!last && !trend_query_has_checks(store, trend_day(trend, days).text, &with_today, error))
        return false;
    trend->length = days + with_today;
    return true;
}

Trend *trend_load(const Config *config, Store *store, guint days, const Partition *last, GError **error)
{
    g_autoptr(Trend) trend = trend_new(config);
    trend->expected_tables = expected_tables_read(config, store, error);
    if (!trend->expected_tables)
        return NULL;
    if (!choose_window(trend, store, days, last, error))
        return NULL;
    const GPtrArray *expected = trend->expected_tables->tables;
    for (guint i = 0; i < expected->len; i++)
        trend_table(trend, ((const TableConfig *)expected->pdata[i])->spec.id);
    for (guint day = 0; day < trend->length; day++)
        if (!load_day(trend, store, day, error))
            return NULL;
    if (!load_rules(trend, store, error))
        return NULL;
    if (!load_lookback(trend, store, error))
        return NULL;
    if (!load_sizes(trend, store, error))
        return NULL;
    if (!load_incidents(trend, store, error))
        return NULL;
    g_ptr_array_sort(trend->tables, compare_ids);
    return g_steal_pointer(&trend);
}
