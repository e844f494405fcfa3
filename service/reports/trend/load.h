/* The steps of trend_load(). Each reads through an index on the day or the time. */
#pragma once

#include "service/reports/trend/trend.h"

/* Adds the table if it is new. */
TableTrend *trend_table(Trend *trend, const char *id);

/* A copy that lives as long as the trend; NULL for NULL. */
const char *trend_intern(Trend *trend, const char *text);

/* Days are loaded in order. */
MUST_CHECK bool load_day(Trend *trend, Store *store, guint day, GError **error);

/* What lies before the window, of which only a fixed amount is read. */
MUST_CHECK bool load_lookback(Trend *trend, Store *store, GError **error);

/* Finds unusual sizes that the checks had too little history to see. */
MUST_CHECK bool load_sizes(Trend *trend, Store *store, GError **error);
