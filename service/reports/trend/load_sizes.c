/*
 * A check needs six earlier days to call a size unusual, since that raises an alert. The review needs only a few
 * days: it flags a day far off the window's median, unless the same weekday had a like size a week before or after.
 */
#include "service/reports/trend/load_sizes.h"

#include "checks/verdict/unusual_size.h"
#include "common/clock.h"
#include "service/history/trend_queries.h"
#include "service/reports/trend/series.h"

#include <math.h>

enum { MIN_DAYS = 5, WEEK = 7 };

static bool is_alike(double a, double b, double factor)
{
    return MAX(a, b) <= MIN(a, b) * factor;
}

/* By partition, so that a day with some hours unchecked is not small. */
static double size_of(const TrendDay *day)
{
    return (double)day->current.rows[day_counted_side(day)] / day->verdicts;
}

static bool recurs_weekly(const Trend *trend, Store *store, const TableTrend *table, guint index, bool *found,
                          GError **error)
{
    DayLabel before = trend_day(trend, (int64_t)index - WEEK);
    /* A check of a day that has not ended, such as a mistyped date, says nothing of its size. */
    int64_t end = partition_end(partition_add(trend->first, index + WEEK), trend->config->timezone);
    DayLabel after = end * G_USEC_PER_SEC <= clock_now() ? trend_day(trend, index + WEEK) : before;
    g_autoptr(GArray) sizes = trend_query_sizes(store, table->id, before.text, after.text, error);
    for (guint i = 0; sizes && i < sizes->len; i++)
        *found |= is_alike(series_at(sizes, i), size_of(&table->days[index]), sqrt(table->config->unusual_size));
    return sizes != NULL;
}

static bool flag_unusual_sizes(const Trend *trend, Store *store, TableTrend *table, GError **error)
{
    g_autoptr(GArray) sizes = series_new();
    for (guint i = 0; i < trend->whole_days; i++)
        if (table->days[i].verdicts)
            series_add(sizes, size_of(&table->days[i]));
    if (sizes->len < MIN_DAYS)
        return true;
    double usual = series_median(sizes, 0, sizes->len);
    for (guint i = 0; i < trend->whole_days; i++) {
        TrendDay *day = &table->days[i];
        if (!day->verdicts || day->unusual_rows || is_alike(size_of(day), usual, table->config->unusual_size) ||
            !size_differs_beyond_chance(size_of(day), usual))
            continue;
        bool weekly = false;
        if (!recurs_weekly(trend, store, table, i, &weekly, error))
            return false;
        day->usual_rows = weekly ? 0 : llround(usual * day->verdicts);
        day->unusual_rows = weekly ? 0 : day->current.rows[day_counted_side(day)];
    }
    return true;
}

bool load_sizes(Trend *trend, Store *store, GError **error)
{
    for (guint i = 0; i < trend->tables->len; i++) {
        TableTrend *table = trend->tables->pdata[i];
        if (table->config && table->config->unusual_size > 0 && !flag_unusual_sizes(trend, store, table, error))
            return false;
    }
    return true;
}
