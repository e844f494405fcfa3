#include "service/reports/trend/metric_charts.h"

#include "checks/model/result_masking.h"
#include "service/history/partition_key.h"
#include "service/reports/trend/chart.h"

#include <math.h>

typedef struct {
    const char *name;
    const PartitionMetric **points; /* for each partition; NULL where it has none */
    int differing;
    bool numeric;
    bool integral;
    bool all_zero;
} MetricSeries;

static void series_free(void *data)
{
    MetricSeries *series = data;
    g_free((void *)series->points);
    g_free(series);
}

static bool sides_differ(const PartitionMetric *metric)
{
    return metric && metric->value[SOURCE] && metric->value[TARGET] &&
           !g_str_equal(metric->value[SOURCE], metric->value[TARGET]);
}

static double number_of(const PartitionMetric *metric, Side side)
{
    return metric && metric->value[side] ? g_ascii_strtod(metric->value[side], NULL) : NAN;
}

static void add_point(MetricSeries *series, guint index, const PartitionMetric *metric)
{
    series->points[index] = metric;
    series->differing += sides_differ(metric);
    for (Side side = SOURCE; side < SIDES; side++) {
        const char *text = metric->value[side];
        if (!text)
            continue;
        char *end = NULL;
        const double number = g_ascii_strtod(text, &end);
        series->numeric &= *text && !*end && fabs(number) < MAX_CHART_VALUE;
        series->integral &= g_ascii_string_to_signed(text, 10, G_MININT64 + 1, G_MAXINT64, NULL, NULL);
        series->all_zero &= number == 0;
    }
}

/* MetricSeries, in the order in which their names first come. */
static GPtrArray *gather_series(const GArray *metrics, const GArray *partitions)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < partitions->len; i++)
        g_hash_table_insert(places, g_strdup(partition_key(g_array_index(partitions, Partition, i)).id),
                            GUINT_TO_POINTER(i + 1));
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *all = g_ptr_array_new_with_free_func(series_free);
    for (guint i = 0; i < metrics->len; i++) {
        const PartitionMetric *metric = &g_array_index(metrics, PartitionMetric, i);
        const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, metric->partition));
        if (!place)
            continue;
        MetricSeries *series = g_hash_table_lookup(by_name, metric->name);
        if (!series) {
            series = g_new(MetricSeries, 1);
            *series = (MetricSeries){.name = metric->name,
                                     .points = g_new0(const PartitionMetric *, partitions->len),
                                     .numeric = true,
                                     .integral = true,
                                     .all_zero = true};
            g_hash_table_insert(by_name, (char *)metric->name, series);
            g_ptr_array_add(all, series);
        }
        add_point(series, place - 1, metric);
    }
    return all;
}

/* A key that is found, and not set, may be any column. */
static bool masks_key(const TableSpec *spec)
{
    for (char *const *column = spec->key; column && *column; column++)
        if (spec_masks_loosely(spec->mask_columns, *column))
            return true;
    return !spec->key && spec->mask_columns && *spec->mask_columns;
}

static bool is_masked(const char *name, const TableSpec *spec)
{
    return g_str_equal(name, "max_key") ? masks_key(spec) : metric_name_is_masked(name, spec->mask_columns);
}

/* A digest may happen to read as a number, and a graded gap has no sides. */
static bool is_charted(const MetricSeries *series, const TableSpec *spec)
{
    const char *name = series->name;
    if (g_str_has_prefix(name, "digest") || g_str_has_prefix(name, "graded_gap:") || (spec && is_masked(name, spec)))
        return false;
    return series->numeric && (!series->all_zero || g_str_equal(name, "rows") || g_str_has_prefix(name, "sum:"));
}

static int rank_of(const MetricSeries *series)
{
    if (g_str_equal(series->name, "rows"))
        return 0;
    return (series->differing ? 1 : 3) + !g_str_has_prefix(series->name, "sum:");
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return rank_of(*(MetricSeries *const *)a) - rank_of(*(MetricSeries *const *)b);
}

/* As it was stored, since a double would lose digits. */
static json_t *figure_json(const MetricSeries *series, const char *text)
{
    if (!text)
        return json_null();
    return series->integral ? json_integer(g_ascii_strtoll(text, NULL, 10)) : json_string(text);
}

static json_t *series_values(const MetricSeries *series, const GArray *partitions)
{
    g_autofree ChartPoint *points = g_new(ChartPoint, partitions->len);
    json_t *figures = json_array();
    bool sampled = false;
    for (guint i = partitions->len; i-- > 0;) {
        const PartitionMetric *metric = series->points[i];
        points[i] = (ChartPoint){.value = {number_of(metric, SOURCE), number_of(metric, TARGET)},
                                 .marked = sides_differ(metric)};
        if (!metric)
            continue;
        sampled |= metric->sampled;
        json_array_append_new(figures, json_pack("{ss so so sb sb}", "partition", metric->partition, "source",
                                                 figure_json(series, metric->value[SOURCE]), "target",
                                                 figure_json(series, metric->value[TARGET]), "differs",
                                                 points[i].marked, "sampled", metric->sampled));
    }
    json_t *values = chart_lines(points, partitions->len);
    json_object_update_new(values,
                           json_pack("{ss si sb so ss ss}", "metric", series->name, "differing", series->differing,
                                     "sampled", sampled, "figures", figures, "from",
                                     partition_key(g_array_index(partitions, Partition, 0)).day, "until",
                                     partition_key(g_array_index(partitions, Partition, partitions->len - 1)).day));
    return values;
}

json_t *metric_charts_values(const GArray *metrics, const GArray *partitions, const TableSpec *spec)
{
    g_autoptr(GPtrArray) all = gather_series(metrics, partitions);
    g_ptr_array_sort(all, compare_ranks);
    json_t *charts = json_array();
    json_t *left_out = json_array();
    for (guint i = 0; i < all->len; i++) {
        const MetricSeries *series = all->pdata[i];
        if (!is_charted(series, spec))
            continue;
        if (json_array_size(charts) < MAX_METRIC_CHARTS)
            json_array_append_new(charts, series_values(series, partitions));
        else
            json_array_append_new(left_out, json_string(series->name));
    }
    return json_pack("{so so}", "charts", charts, "left_out", left_out);
}
