/* Reads a trend from the history. The cost depends on the window, not on the history's age. */
#pragma once

#include "service/reports/trend/trend.h"

/* That many days, up to `last`. With NULL they end yesterday, and today is added if it has been checked. */
Trend *trend_load(const Config *config, Store *store, guint days, const Partition *last, TrendFilter filter,
                  GError **error);
