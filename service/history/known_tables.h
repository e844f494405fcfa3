/* The tables that the history has heard of, and the globs whose tables it has been told. */
#pragma once

#include "service/config/date_range.h"
#include "service/history/store.h"

/* The id of each that was ever checked or scheduled, or that has a partition on those days, as for a running sync. */
Rows *known_tables_list(Store *store, DateRange range, GError **error);

/* The set of the globs whose tables were ever listed, each as it was given to known_globs_add(). */
GHashTable *known_globs_read(Store *store, GError **error);

/* `globs` are strings. It writes only those that are new. */
MUST_CHECK bool known_globs_add(Store *store, const GPtrArray *globs, GError **error);
