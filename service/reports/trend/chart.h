/* A table's charts, as SVG paths. Each day or hour is one unit wide, and the height is 100. */
#pragma once

#include "service/reports/trend/trend.h"

/* Past this, an axis would overflow. */
#define MAX_CHART_VALUE 1e300

typedef struct {
    double value[SIDES]; /* NAN if there is none */
    bool marked;
} ChartPoint;

/* For chart_lines.html: each side's line, on an axis that takes in 0. `count` is less than 1,000. */
json_t *chart_lines(const ChartPoint *points, guint count);

/* For chart.html. NULL if the table has no verdict. */
json_t *chart_values(const Trend *trend, const TableTrend *table);
