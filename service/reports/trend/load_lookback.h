/* Adds to a trend what needs the days before its window. Only a fixed number of them is read. */
#pragma once

#include "service/reports/trend/trend.h"

/* Call it once the days are loaded. */
MUST_CHECK bool load_lookback(Trend *trend, Store *store, GError **error);
