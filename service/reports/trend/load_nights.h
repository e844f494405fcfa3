/* Counts each table's nights, in the window and in as many days before it. */
#pragma once

#include "service/reports/trend/trend.h"

/* The window's days and acceptances must have been loaded. */
MUST_CHECK bool load_nights(Trend *trend, Store *store, GError **error);
