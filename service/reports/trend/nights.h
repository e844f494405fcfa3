/* What became of each night of each table, and whether it was on time. A night is a table's partitions of one day. */
#pragma once

#include "service/reports/trend/trend.h"

/* Sets each whole day's `outcome`, `timed` and `on_time`, and counts them. The table's days must have been loaded. */
NightCounts nights_judge(const Trend *trend, TableTrend *table);

void night_counts_add(NightCounts *total, const NightCounts *counts);

/* All the nights that count. */
int64_t nights_due(const NightCounts *counts);

/* NULL for NIGHT_NOT_DUE. */
const char *night_outcome_name(NightOutcome outcome);
