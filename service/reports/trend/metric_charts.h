/* A chart of each of a table's numeric metrics, source against target, for console/metric_chart.html. */
#pragma once

#include "service/history/metric_series.h"

#include <jansson.h>

enum { MAX_METRIC_CHARTS = 12 };

/*
 * An object of `charts`, and of the names that were `left_out` past the limit. Rows come first, then the metrics whose
 * sides differ, then sums. `metrics` holds PartitionMetric, and `partitions` each Partition of the axis. `spec` may be
 * NULL; a column that it masks has no chart of its values, even from before the mask was set.
 */
json_t *metric_charts_values(const GArray *metrics, const GArray *partitions, const TableSpec *spec);
