/*
 * The incidents of broken entries. Each has no partition, and lists the configs that report it, in the way in which an
 * outage lists its hosts. So it ends when the entry is mended or removed, and another config on the same history
 * neither ends it nor keeps it open.
 */
#pragma once

#include "service/config/broken_entries.h"
#include "service/history/store.h"

/*
 * Opens an incident for each BrokenEntry of `to_report`, and closes this config's incidents whose entries are no longer
 * broken. Outside a transaction; it only reads if nothing has changed.
 */
MUST_CHECK bool config_incidents_update(const Config *config, Store *store, const GPtrArray *to_report, GError **error);
