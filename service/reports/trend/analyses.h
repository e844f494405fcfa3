/*
 * The weekly questions. Each analyses for one table with a JSON object of facts and a `text` that states them, or with
 * NULL if there is nothing to say. `*score` ranks the analyses, heaviest first.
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
