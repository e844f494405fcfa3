#include "service/console/http/row_values.h"

#include "checks/model/read_errors.h"
#include "checks/model/result_masking.h"
#include "service/actions/waiver_subjects.h"
#include "service/config/effective_settings.h"
#include "service/history/results.h"
#include "service/history/waivers.h"
#include "service/reports/trend/load.h"

static bool may_see(const ConsoleRequest *request)
{
    return request->user && request->user->row_values;
}

/* A filter is SQL, which may name rows by their values. */
static TableResult *withhold(TableResult *result)
{
    if (!result)
        return NULL;
    result_drop_differences(result);
    GPtrArray *metrics = result->metrics;
    for (guint i = metrics->len; i-- > 0;)
        if (((const Metric *)metrics->pdata[i])->holds_row_value)
            g_ptr_array_remove_index(metrics, i);
    for (guint i = 0; i < result->rules->len; i++)
        g_ptr_array_set_size(((RuleResult *)result->rules->pdata[i])->keys, 0);
    for (Side side = SOURCE; side < SIDES; side++)
        g_clear_pointer(&result->filter[side], g_free);
    g_ptr_array_set_size(result->statements, 0);
    char *error = result->error ? read_error_withhold(result->error) : NULL;
    if (error) {
        g_free(result->error);
        result->error = error;
    }
    return result;
}

static TableResult *mask(TableResult *result, const TableStanding *table)
{
    const TableSpec *settings = table_standing_masks(table);
    if (result && settings)
        result_mask(result, settings->mask_columns);
    return result;
}

TableResult *row_values_load_result(const ConsoleRequest *request, const TableStanding *table, int64_t check_id,
                                    GError **error)
{
    if (may_see(request))
        return mask(results_load(request->store, check_id, error), table);
    return mask(withhold(results_load_totals(request->store, check_id, error)), table);
}

TableResult *row_values_load_excerpt(const ConsoleRequest *request, const TableStanding *table,
                                     const CheckExtent *extent, ExcerptRange range, GError **error)
{
    if (may_see(request))
        return mask(check_excerpt_load(request->store, extent, range, error), table);
    return mask(withhold(check_excerpt_load(request->store, extent, (ExcerptRange){0}, error)), table);
}

bool row_values_require(const ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    return may_see(request) || REFUSE(response, HTTP_FORBIDDEN, error, "only a user with row_values may see rows");
}

GArray *row_values_load_metrics(const ConsoleRequest *request, const char *table, DateRange range,
                                GStringChunk *strings, GError **error)
{
    return metric_series_read(request->store, table, range, may_see(request), strings, error);
}

GPtrArray *row_values_load_waivers(const ConsoleRequest *request, const char *table, int64_t ending_after,
                                   int64_t limit, GError **error)
{
    return waivers_of_table(request->store, table, ending_after, limit, may_see(request), error);
}

Trend *row_values_load_trend(const ConsoleRequest *request, const ReviewScope *scope, GError **error)
{
    TrendFilter filter = scope->filter;
    filter.without_row_values = !may_see(request);
    return trend_load(request->config, request->store, scope->days, scope->has_last ? &scope->last : NULL, filter,
                      error);
}

json_t *row_values_settings(const ConsoleRequest *request, const TableConfig *table)
{
    return effective_settings_json(request->config, table, may_see(request));
}

json_t *row_values_rules(const ConsoleRequest *request, const TableConfig *table)
{
    return effective_rules_json(request->config, table, may_see(request));
}

static void withhold_errors(json_t *value)
{
    g_autofree char *text = json_is_string(value) ? read_error_withhold(json_string_value(value)) : NULL;
    if (text)
        json_string_set(value, text);
    for (size_t i = 0; i < json_array_size(value); i++)
        withhold_errors(json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        withhold_errors(json_object_iter_value(at));
}

void row_values_filter_errors(const ConsoleRequest *request, json_t *document)
{
    if (!may_see(request))
        withhold_errors(document);
}

void row_values_filter_waivers(const ConsoleRequest *request, json_t *waivers)
{
    for (size_t i = 0; !may_see(request) && i < json_array_size(waivers); i++)
        json_object_set_new(json_array_get(waivers, i), "key", json_null());
}

char *row_values_key_text(const ConsoleRequest *request, GPtrArray *key)
{
    return may_see(request) ? waiver_key_text(&(Waiver){.key = key}, NULL) : NULL;
}
