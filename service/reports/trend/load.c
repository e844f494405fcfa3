#include "service/reports/trend/load.h"

#include "common/clock.h"
#include "service/history/trend_queries.h"
#include "service/reports/expected_tables.h"
#include "service/reports/trend/decisions.h"
#include "service/reports/trend/load_day.h"
#include "service/reports/trend/load_lookback.h"
#include "service/reports/trend/load_nights.h"
#include "service/reports/trend/load_rules.h"
#include "service/reports/trend/load_sizes.h"
#include "service/reports/trend/selection.h"

static int compare_ids(gconstpointer a, gconstpointer b)
{
    return strcmp((*(TableTrend *const *)a)->id, (*(TableTrend *const *)b)->id);
}

/* One that was opened or closed under a wrong clock has no known duration, and is left out. */
static bool load_incidents(Trend *trend, Store *store, GError **error)
{
    const TimeRange mornings = trend_mornings(trend);
    g_autoptr(GArray) periods = trend_query_incidents(store, mornings.start, trend->strings, error);
    for (guint i = 0; periods && i < periods->len; i++) {
        const IncidentPeriod *period = &g_array_index(periods, IncidentPeriod, i);
        if (period->opened_at >= mornings.end ||
            MAX(period->opened_at, period->closed_at) > clock_now() + MAX_CLOCK_SKEW)
            continue;
        if (trend_is_filtered(trend) && !(period->of_table && g_hash_table_contains(trend->by_id, period->subject)))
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
    trend_set_window(trend, last ? partition_add(*last, 1 - (int64_t)days) : partition_add(today, -(int64_t)days),
                     days);
    trend->days_before = days;
    bool with_today = false;
    if (!last && !trend_query_has_checks(store, trend_day(trend, days).text, &with_today, error))
        return false;
    trend->length = days + with_today;
    return true;
}

Trend *trend_load(const Config *config, Store *store, guint days, const Partition *last, TrendFilter filter,
                  GError **error)
{
    g_autoptr(Trend) trend = trend_new(config);
    trend->filter = filter;
    trend->expected_tables = expected_tables_find(config, store, error);
    if (!trend->expected_tables)
        return NULL;
    if (!choose_window(trend, store, days, last, error))
        return NULL;
    const GPtrArray *expected = trend->expected_tables->tables;
    for (guint i = 0; i < expected->len; i++)
        trend_table(trend, ((const TableConfig *)expected->pdata[i])->spec.id);
    for (guint i = 0; i < config->broken->len; i++) {
        const BrokenEntry *broken = config->broken->pdata[i];
        if (broken->kind == BROKEN_TABLE)
            trend_table(trend, broken->id);
    }
    for (guint day = 0; day < trend->length; day++)
        if (!load_day(trend, store, day, error))
            return NULL;
    if (!load_rules(trend, store, error))
        return NULL;
    if (!load_acceptances(trend, store, error))
        return NULL;
    if (!load_waivers(trend, store, error))
        return NULL;
    if (!trend_select(trend, error))
        return NULL;
    if (!load_nights(trend, store, error))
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
