/* What only the earlier partitions can tell about a result. */
#pragma once

#include "service/config/table_settings.h"
#include "service/history/results.h"

/*
 * Sets differs_since, and notes new columns that nothing covers. Raises a minor difference that persists to a
 * warning, and adds the warnings of learned_warnings.h. `*usual_rows` is the size that it is far from, or
 * COUNT_UNKNOWN.
 */
MUST_CHECK bool history_causes_add(Store *store, const TableConfig *table, Partition partition,
                                   const GPtrArray *waivers, TableResult *result, int64_t *usual_rows, GError **error);
