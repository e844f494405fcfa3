/* A table's charts, as SVG paths for chart.html. Each day is one unit wide, and the height is 100. */
#pragma once

#include "service/reports/trend/trend.h"

/* NULL if the table has no verdict. */
json_t *chart_values(const Trend *trend, const TableTrend *table);
