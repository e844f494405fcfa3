/* Comparing two tables. Every function here may run on several threads at once, within one budget. */
#pragma once

#include "checks/model/request.h"
#include "checks/scan/resource_budget.h"

#include <stdio.h>

/* Never NULL: a check that cannot run is STATUS_ERROR. Logs each slice with g_info(). */
TableResult *check_table(ResourceBudget *budget, const CheckRequest *request);

/*
 * Plans the check and has both servers accept its queries, without reading a row. Adds a string to `problems` for
 * each table, column, filter or privilege that is wrong.
 */
void check_validate(const CheckRequest *request, GPtrArray *problems);

/* The plan and its SQL: Fields such as "method", "key" and "source query", in the order to show them. */
GPtrArray *check_explain(const CheckRequest *request, GError **error);

typedef struct {
    int64_t mended[ROW_KINDS];
    int64_t in_flight; /* left alone */
    int64_t unsafe;    /* left alone; the script says why */
} RepairSummary;

/* Writes a transaction that would mend the target, at L3. On failure nothing has been written. */
MUST_CHECK bool check_repair(ResourceBudget *budget, const CheckRequest *request, FILE *out, RepairSummary *summary,
                             GError **error);
