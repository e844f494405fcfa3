/* Finds unusual sizes that the checks had too little history to see. */
#pragma once

#include "service/reports/trend/trend.h"

/* Call it once the days are loaded. */
MUST_CHECK bool load_sizes(Trend *trend, Store *store, GError **error);
