/* A result as the table object of `--format json`. */
#pragma once

#include "checks/result.h"

#include <jansson.h>

typedef enum {
    DETAIL_ALL,
    DETAIL_NO_ROW_VALUES, /* less `differences`, the filters, and metrics that hold a row's value: for alerts */
} ResultDetail;

json_t *result_to_json(const TableResult *result, ResultDetail detail);

/* The reverse, at either detail. Absent fields keep result_new()'s values. */
TableResult *result_from_json(const json_t *object);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)
