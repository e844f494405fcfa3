/*
 * The weekly questions. Each answers for one table with a JSON object of facts and a `text` that states them, or with
 * NULL if there is nothing to say. `*weight` ranks the answers, heaviest first.
 */
#pragma once

#include "service/reports/trend/trend.h"

typedef json_t *Question(const Trend *trend, const TableTrend *table, double *weight);

Question ask_alerts;
Question ask_differing;
Question ask_persisting;
Question ask_lateness;
Question ask_volumes;
Question ask_unchecked;
