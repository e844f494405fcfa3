#include "service/reports/trend/chart.h"

#include "service/reports/formatting.h"

#include <math.h>

enum { HEIGHT = 100 };

/* The next round number, for the top of an axis. */
static double round_up(double value)
{
    double step = value > 0 ? pow(10, floor(log10(value))) : 1;
    return value > 0 ? ceil(value / step) * step : 1;
}

static int height_of(double value, double top)
{
    return (int)lround(HEIGHT * value / top);
}

static bool has_count(const TrendDay *day, Side side)
{
    return day->verdicts > 0 && (side == TARGET || !day->rules_only);
}

/* A day with no verdict breaks the line. A day on its own is a dot, which round caps draw. */
static json_t *line_path(const Trend *trend, const TrendDay *days, Side side, double top)
{
    g_autoptr(GString) path = g_string_new(NULL);
    for (guint i = 0; i < trend->length; i++) {
        bool joined = i > 0 && has_count(&days[i - 1], side);
        if (has_count(&days[i], side))
            g_string_append_printf(path, joined ? "L%u.5 %d" : "M%u.5 %dh0", i,
                                   HEIGHT - height_of((double)days[i].found.rows[side], top));
    }
    return json_string(path->str);
}

static double difference_of(const TrendDay *day, bool in_rows)
{
    return in_rows ? (double)day->found.differing : day->found.sum_gap;
}

/* The smallest difference still gets a bar that can be seen. */
static json_t *bar_path(const Trend *trend, const TrendDay *days, bool in_rows, bool fixed, double top)
{
    enum { MIN_BAR_HEIGHT = 6 };
    g_autoptr(GString) path = g_string_new(NULL);
    for (guint i = 0; i < trend->length; i++)
        if (difference_of(&days[i], in_rows) > 0 && days[i].differs != fixed)
            g_string_append_printf(path, "M%u.15 %dv-%dh.7V%dz", i, HEIGHT,
                                   MAX(height_of(difference_of(&days[i], in_rows), top), MIN_BAR_HEIGHT), HEIGHT);
    return json_string(path->str);
}

static json_t *axis_label(double top)
{
    static const struct {
        double size;
        const char *suffix;
    } units[] = {{1e12, "T"}, {1e9, "B"}, {1e6, "M"}, {1e3, "k"}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (top >= units[i].size)
            return json_sprintf("%g%s", top / units[i].size, units[i].suffix);
    return json_sprintf("%g", top);
}

json_t *chart_values(const Trend *trend, const TableTrend *table)
{
    const TrendDay *days = table->days;
    RowVolume most = {0};
    bool counted = false;
    for (const TrendDay *day = days; day < days + trend->length; day++) {
        counted |= day->verdicts > 0;
        most.rows[SOURCE] = MAX(most.rows[SOURCE], MAX(day->found.rows[SOURCE], day->found.rows[TARGET]));
        most.differing = MAX(most.differing, day->found.differing);
        most.sum_gap = MAX(most.sum_gap, day->found.sum_gap);
    }
    if (!counted)
        return NULL;
    bool in_rows = most.differing > 0 || most.sum_gap == 0;
    double top = round_up((double)most.rows[SOURCE]);
    double bar_top = round_up(in_rows ? (double)most.differing : most.sum_gap);
    return json_pack("{so so so so so so sb ss? si ss ss}", "top", axis_label(top), "source",
                     line_path(trend, days, SOURCE, top), "target", line_path(trend, days, TARGET, top), "bar_top",
                     axis_label(bar_top), "bars", bar_path(trend, days, in_rows, false, bar_top), "fixed_bars",
                     bar_path(trend, days, in_rows, true, bar_top), "has_bars", most.differing > 0 || most.sum_gap > 0,
                     "sum", in_rows ? NULL : table->sum_name, "width", (int)trend->length, "from",
                     trend_day(trend, 0).text, "until", trend_day(trend, trend->length - 1).text);
}
