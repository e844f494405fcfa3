#include "service/reports/trend/series.h"

#include <stdlib.h>

/* Kendall's tau: rising pairs less falling ones, over all pairs. */
#define STEADY_TAU 0.5

GArray *series_new(void)
{
    return g_array_new(false, false, sizeof(double));
}

void series_add(GArray *series, double value)
{
    g_array_append_val(series, value);
}

double series_at(const GArray *series, guint index)
{
    return g_array_index(series, double, index);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double series_median(const GArray *series, guint first, guint count)
{
    g_autoptr(GArray) sorted = g_array_append_vals(series_new(), &g_array_index(series, double, first), count);
    g_array_sort(sorted, compare);
    return (series_at(sorted, (count - 1) / 2) + series_at(sorted, count / 2)) / 2;
}

SeriesRise series_rise(const GArray *series)
{
    guint count = series->len;
    guint third = (count + 2) / 3;
    double balance = 0;
    for (guint i = 0; i < count; i++)
        for (guint j = i + 1; j < count; j++)
            balance += compare(&g_array_index(series, double, j), &g_array_index(series, double, i));
    return (SeriesRise){
        .early = series_median(series, 0, third),
        .late = series_median(series, count - third, third),
        .steady = count >= 3 && balance >= STEADY_TAU * count * (count - 1) / 2,
    };
}
