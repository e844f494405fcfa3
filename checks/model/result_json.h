/* A result as the table object of `--format json`. */
#pragma once

#include "checks/model/result.h"
#include "common/json_writer.h"

typedef enum {
    DETAIL_NO_LONG_LISTS, /* `differences` and `metrics` are empty: they may be too large to build whole */
    DETAIL_NO_ROW_VALUES, /* less `differences`, the filters, rules' keys, and metrics that hold a row's value: for
                             alerts */
} ResultDetail;

json_t *result_to_json(const TableResult *result, ResultDetail detail);

/* Adds every member, the long lists too, to the writer's open object. */
void result_write_json(JsonWriter *writer, const TableResult *result);

/* The reverse of result_to_json(), at any detail. Absent fields keep result_new()'s values. */
TableResult *result_from_json(const json_t *object);

/* Parts of a result that are also stored or shown alone. NULL is an empty array of strings, and null for fields. */
json_t *strings_json(const GPtrArray *strings);
json_t *fields_json(const GPtrArray *fields);
json_t *row_counts_json(const RowCounts *rows);
json_t *metric_json(const Metric *metric);

/* Their reverses. Fields are NULL unless it is an object. */
void strings_from_json(const json_t *array, GPtrArray *strings);
GPtrArray *fields_from_json(json_t *object);
void metric_from_json(TableResult *result, const json_t *object);

/* Without its table and its key. */
json_t *waiver_json(const Waiver *waiver);
