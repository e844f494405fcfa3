/* A check's plan, tried or shown without reading a row. */
#pragma once

#include "checks/model/request.h"

/*
 * Plans the check and has both servers accept its queries, without reading a row. Adds a string to `problems` for
 * each table, column, filter or privilege that is wrong.
 */
void check_validate(const CheckRequest *request, GPtrArray *problems);

/* The plan and its SQL: Fields such as "method", "key" and "source query", in the order to show them. */
GPtrArray *check_explain(const CheckRequest *request, GError **error);

/* A result with only the relations, the key and the columns that the check would have. */
TableResult *check_describe(const CheckRequest *request, GError **error);
