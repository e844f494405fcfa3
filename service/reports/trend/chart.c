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

/* A point with no value breaks the line. One on its own is a dot, which round caps draw. */
static json_t *line_path(const ChartPoint *points, guint count, Side side, double bottom, double top)
{
    g_autoptr(GString) path = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const bool joined = i > 0 && !isnan(points[i - 1].value[side]);
        if (!isnan(points[i].value[side]))
            g_string_append_printf(path, joined ? "L%u.5 %d" : "M%u.5 %dh0", i,
                                   HEIGHT - height_of(points[i].value[side] - bottom, top - bottom));
    }
    return json_string(path->str);
}

/* A band behind each marked point, or a line across the top of that band. */
static json_t *mark_path(const ChartPoint *points, guint count, bool whole_height)
{
    g_autoptr(GString) path = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        if (points[i].marked)
            g_string_append_printf(path, "M%u 0h1", i);
        if (points[i].marked && whole_height)
            g_string_append_printf(path, "v%dh-1z", HEIGHT);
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
        if (fabs(top) >= units[i].size)
            return json_sprintf("%g%s", top / units[i].size, units[i].suffix);
    return json_sprintf("%g", top);
}

json_t *chart_lines(const ChartPoint *points, guint count)
{
    double least = 0;
    double most = 0;
    for (guint i = 0; i < count; i++) {
        least = fmin(least, fmin(points[i].value[SOURCE], points[i].value[TARGET]));
        most = fmax(most, fmax(points[i].value[SOURCE], points[i].value[TARGET]));
    }
    const double bottom = least < 0 ? -round_up(-least) : 0;
    const double top = most > 0 || least == 0 ? round_up(most) : 0;
    return json_pack("{so so so so so so si}", "top", axis_label(top), "bottom", axis_label(bottom), "source",
                     line_path(points, count, SOURCE, bottom, top), "target",
                     line_path(points, count, TARGET, bottom, top), "marks", mark_path(points, count, true), "ticks",
                     mark_path(points, count, false), "width", (int)count);
}

static json_t *row_lines(const Trend *trend, const TrendDay *days)
{
    g_autofree ChartPoint *points = g_new0(ChartPoint, trend->length);
    for (guint i = 0; i < trend->length; i++) {
        for (Side side = SOURCE; side < SIDES; side++) {
            const bool counted = days[i].verdicts > 0 && (side == TARGET || !days[i].rules_only);
            points[i].value[side] = counted ? (double)days[i].found.rows[side] : NAN;
        }
    }
    return chart_lines(points, trend->length);
}

json_t *chart_values(const Trend *trend, const TableTrend *table)
{
    const TrendDay *days = table->days;
    RowVolume most = {0};
    bool counted = false;
    for (const TrendDay *day = days; day < days + trend->length; day++) {
        counted |= day->verdicts > 0;
        most.differing = MAX(most.differing, day->found.differing);
        most.sum_gap = MAX(most.sum_gap, day->found.sum_gap);
    }
    if (!counted)
        return NULL;
    bool in_rows = most.differing > 0 || most.sum_gap == 0;
    double bar_top = round_up(in_rows ? (double)most.differing : most.sum_gap);
    json_t *values = json_pack("{so so so sb ss? ss ss}", "bar_top", axis_label(bar_top), "bars",
                               bar_path(trend, days, in_rows, false, bar_top), "fixed_bars",
                               bar_path(trend, days, in_rows, true, bar_top), "has_bars",
                               most.differing > 0 || most.sum_gap > 0, "sum", in_rows ? NULL : table->sum_name, "from",
                               trend_day(trend, 0).text, "until", trend_day(trend, trend->length - 1).text);
    json_object_update_new(values, row_lines(trend, days));
    return values;
}
