#include "service/reports/result_display.h"

#include "alerting/quality.h"
#include "checks/model/result_spool.h"
#include "service/reports/formatting.h"

const char *display_depth(const char *method, Level level)
{
    return g_strcmp0(method, "schema") == 0 || g_strcmp0(method, "rules") == 0 ? method : level_name(level);
}

bool display_shows_metric(const TableResult *result, const Metric *metric)
{
    if (result_is_rules_only(result) || g_str_has_prefix(metric->name, "graded_gap:"))
        return false;
    const char *column = metric_null_count_column(metric);
    if (!column)
        return true;
    for (guint i = 0; i < result->column_rows->len; i++)
        if (g_str_equal(((const NamedCount *)result->column_rows->pdata[i])->name, column))
            return g_strcmp0(metric->value[SOURCE], metric->value[TARGET]) != 0;
    return false;
}

bool display_is_harmless(const SchemaFinding *finding)
{
    const bool is_lost = g_str_equal(finding->aspect, "column") && !finding->value[TARGET];
    return !finding->differs && !is_lost && !g_str_equal(finding->aspect, "narrow");
}

char *display_harmless_summary(const TableResult *result)
{
    g_autoptr(json_t) by_aspect = json_object();
    const char *message = NULL;
    int64_t notes = 0;
    for (guint i = 0; i < result->schema->len; i++) {
        const SchemaFinding *finding = result->schema->pdata[i];
        if (!display_is_harmless(finding))
            continue;
        notes++;
        message = finding->message;
        json_int_t before = json_integer_value(json_object_get(by_aspect, finding->aspect));
        json_object_set_new(by_aspect, finding->aspect, json_integer(before + 1));
    }
    if (notes <= 1)
        return g_strdup(message);
    g_autoptr(GString) aspects = g_string_new(NULL);
    const char *aspect = NULL;
    const json_t *count = NULL;
    json_object_foreach(by_aspect, aspect, count)
    {
        append_item(aspects, ", ", "%s (%s)", aspect, show_count(json_integer_value(count)).text);
    }
    return g_strdup_printf("%s harmless notes: %s", show_count(notes).text, aspects->str);
}

BrokenRuleCount results_count_broken_rules(const GPtrArray *results)
{
    BrokenRuleCount count = {0};
    for (guint i = 0; i < results->len; i++) {
        const TableResult *summary = results->pdata[i];
        if (summary->severity == SEVERITY_NONE)
            continue;
        g_autoptr(TableResult) result = result_copy(summary);
        const guint broken = rule_results_count(result->rules, RULE_BROKEN);
        count.rules += broken;
        count.results += broken > 0;
    }
    return count;
}
