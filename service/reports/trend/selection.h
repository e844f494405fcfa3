/* Narrows a trend to some tables or owners. */
#pragma once

#include "service/reports/trend/trend.h"

/* Drops the tables that `trend->filter` leaves out. A pattern or an owner that matches no table is an error. */
MUST_CHECK bool trend_select(Trend *trend, GError **error);
