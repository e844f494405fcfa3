/* Adds one day's checks, alert causes and syncs to a trend. */
#pragma once

#include "service/reports/trend/trend.h"

/* Call it for each day of the window, in order. */
MUST_CHECK bool load_day(Trend *trend, Store *store, guint day, GError **error);

/* The same without the causes, which is enough to judge the night. */
MUST_CHECK bool load_night(Trend *trend, Store *store, guint day, GError **error);
