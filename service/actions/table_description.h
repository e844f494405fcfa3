/* The columns and key of a table, for a waiver to be held to. */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"

/*
 * From the catalogs as they are now, or if those cannot be seen from here, the newest verdict.
 * Only one thread of a process asks the catalogs at a time, and the others go by the history meanwhile.
 */
TableResult *table_describe(const Config *config, Store *store, const TableConfig *table, bool needs_key,
                            GError **error);
