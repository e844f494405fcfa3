#include "service/setup/sure_alerts.h"

#include "checks/plan/schema.h"
#include "common/text.h"

static bool is_waived(const GPtrArray *waivers, const char *table, const char *column)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint i = 0; waivers && i < waivers->len; i++)
        if (g_str_equal(((const Waiver *)waivers->pdata[i])->table, table))
            g_ptr_array_add(own, waivers->pdata[i]);
    return waivers_find(own, WAIVER_COLUMN, column) != NULL;
}

static char *describe_lost_column(const char *table, const SchemaFinding *finding)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "sure to alert: %s. Add it there; or give its name there in `columns`, list it in ignore_columns, "
                    "or run: odsrecon waive ",
                    finding->message);
    text_append_shell_word(text, table);
    text_append_shell_word(g_string_append(text, " --column "), finding->column);
    return g_string_free(g_string_append(text, " --for 30d --reason TEXT"), false);
}

void sure_alerts_warn(const CheckRequest *request, const GPtrArray *waivers, GPtrArray *warnings)
{
    g_autoptr(Plan) plan = request_reads_source(request) ? plan_new(request, PLAN_FOR_CHECK) : NULL;
    if (!plan || !plan_make(plan, NULL) || plan->relations[TARGET]->len == 0)
        return;
    g_autoptr(TableResult) result = result_new(request->table, request->partition);
    schema_compare(plan, result);
    for (guint i = 0; i < result->schema->len; i++) {
        const SchemaFinding *finding = result->schema->pdata[i];
        const bool is_lost = g_str_equal(finding->aspect, "column") && !finding->value[TARGET];
        if (finding->differs && !is_lost)
            g_ptr_array_add(warnings, g_strdup_printf("sure to alert, under schema = \"exact\": %s", finding->message));
        else if (finding->differs && !is_waived(waivers, result->table, finding->column))
            g_ptr_array_add(warnings, describe_lost_column(result->table, finding));
    }
}
