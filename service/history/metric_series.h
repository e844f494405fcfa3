/* The whole-table metrics of the verdicts that stand on a range of one table's partitions. */
#pragma once

#include "service/config/date_range.h"
#include "service/history/record_reader.h"

typedef struct {
    const char *partition;
    const char *name;
    const char *value[SIDES]; /* NULL if there is none */
    bool sampled;             /* it is of a sample of the keys */
} PartitionMetric;

/*
 * PartitionMetric, by partition and in each check's order, with texts interned in `strings`. A count of NULLs that is 0
 * throughout is left out, since every column has one. So is a metric that holds a row's value, unless `row_values`.
 */
GArray *metric_series_read(Store *store, const char *table, DateRange range, bool row_values, GStringChunk *strings,
                           GError **error);
