/*
 * The analyses of the review. Each looks at one table, and gives a JSON object of facts with a `text` that states them,
 * an array of such objects, or NULL if there is nothing to report. `*score` ranks the tables, highest first.
 */
#pragma once

#include "service/reports/trend/trend.h"

typedef json_t *TableAnalysis(const Trend *trend, const TableTrend *table, double *score);

TableAnalysis analyse_alerts;
TableAnalysis analyse_differing;
TableAnalysis analyse_persisting;
TableAnalysis analyse_lateness;
TableAnalysis analyse_volumes;
TableAnalysis analyse_unchecked;
