/* The review's grid of tables by day. */
#pragma once

#include "service/reports/trend/trend.h"

/* The tables with their settings and days, which only the JSON lists in full. */
json_t *review_tables(const Trend *trend);

/* TableTrend, borrowed, those with the worst problems first. */
GPtrArray *review_worst_first(const Trend *trend);
