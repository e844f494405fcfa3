#include "service/reports/result_display.h"

#include "alerting/quality.h"
#include "checks/model/result_spool.h"

const char *display_depth(const char *method, Level level)
{
    return g_strcmp0(method, "schema") == 0 || g_strcmp0(method, "rules") == 0 ? method : level_name(level);
}

bool display_shows_metric(const TableResult *result, const Metric *metric)
{
    if (result_is_rules_only(result))
        return false;
    const char *column = metric_null_count_column(metric);
    if (!column)
        return true;
    for (guint i = 0; i < result->column_rows->len; i++)
        if (g_str_equal(((const NamedCount *)result->column_rows->pdata[i])->name, column))
            return g_strcmp0(metric->value[SOURCE], metric->value[TARGET]) != 0;
    return false;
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
