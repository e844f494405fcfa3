/* What people decided to live with: acceptances and waivers. Of a waived key, only its columns are shown. */
#pragma once

#include "service/reports/trend/analyses.h"

/* Those of the window's days, and those that were made during it. Marks the nights on which one still holds. */
MUST_CHECK bool load_acceptances(Trend *trend, Store *store, GError **error);

/* Those that were in force at some time while the window was checked. */
MUST_CHECK bool load_waivers(Trend *trend, Store *store, GError **error);

TableAnalysis analyse_acceptances;
TableAnalysis analyse_waivers;
