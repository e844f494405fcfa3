/* Fills each table's `broken_rules`. The days must have been loaded. */
#pragma once

#include "service/reports/trend/trend.h"

MUST_CHECK bool load_rules(Trend *trend, Store *store, GError **error);
