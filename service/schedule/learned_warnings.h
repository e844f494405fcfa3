/* The warnings that a table's earlier partitions teach: column_emptied, frozen and unusual_size. */
#pragma once

#include "service/config/table_settings.h"
#include "service/history/results.h"

/*
 * Raises a verdict to a warning, with a finding and a cause for each that holds. Its status stays as it is.
 * `*usual_rows` is set only if the size is unusual.
 */
MUST_CHECK bool learned_warnings_add(Store *store, const TableConfig *table, Partition partition,
                                     const GPtrArray *waivers, TableResult *result, int64_t *usual_rows,
                                     GError **error);
