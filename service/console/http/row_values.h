/* The only way by which the console reads what may hold a row's key or value. It gives what the user may see. */
#pragma once

#include "service/console/http/console_response.h"
#include "service/history/check_excerpt.h"
#include "service/history/metric_series.h"
#include "service/reports/table_standing.h"
#include "service/reports/trend/review_scope.h"

#include <jansson.h>

/* As results_load(), with the masks that its table has now. */
TableResult *row_values_load_result(const ConsoleRequest *request, const TableStanding *table, int64_t check_id,
                                    GError **error);

/* Likewise, as check_excerpt_load(). */
TableResult *row_values_load_excerpt(const ConsoleRequest *request, const TableStanding *table,
                                     const CheckExtent *extent, ExcerptRange range, GError **error);

/* For a reply that is nothing but row values: refuses with 403 a user who may not see them. */
MUST_CHECK bool row_values_require(const ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* As metric_series_read(), waivers_of_table() and trend_load(). */
GArray *row_values_load_metrics(const ConsoleRequest *request, const char *table, DateRange range,
                                GStringChunk *strings, GError **error);
GPtrArray *row_values_load_waivers(const ConsoleRequest *request, const char *table, int64_t ending_after,
                                   int64_t limit, GError **error);
Trend *row_values_load_trend(const ConsoleRequest *request, const ReviewScope *scope, GError **error);

/* As effective_settings_json() and effective_rules_json(). */
json_t *row_values_settings(const ConsoleRequest *request, const TableConfig *table);
json_t *row_values_rules(const ConsoleRequest *request, const TableConfig *table);

/*
 * A database that fails while it reads rows may quote one, and gates and incidents repeat that error. This takes the
 * database's words out of each text in `document`, at any depth. Every page and response_json() passes through it,
 * so no handler need call it.
 */
void row_values_filter_errors(const ConsoleRequest *request, json_t *document);

/* Makes each `key` null in an array of waivers, or NULL, for a user who may not see it. */
void row_values_filter_waivers(const ConsoleRequest *request, json_t *waivers);

/* A list of Field as `waive --key` takes it. NULL for a user who may not see it. */
char *row_values_key_text(const ConsoleRequest *request, GPtrArray *key);
