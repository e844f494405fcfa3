#include "alerting/quality.h"

#include "checks/model/result_json.h"
#include "common/json_util.h"

#define NULL_COUNT_PREFIX "nulls:"

bool result_is_rules_only(const TableResult *result)
{
    return g_strcmp0(result->method, "rules") == 0;
}

Severity result_severity_without_rules(const TableResult *result)
{
    return rule_results_count(result->rules, RULE_BROKEN) > 0 ? result->severity_before_rules : result->severity;
}

GPtrArray *result_broken_rules(const TableResult *result)
{
    GPtrArray *broken = g_ptr_array_new();
    for (Severity severity = SEVERITY_CRITICAL; severity > SEVERITY_NONE; severity--) {
        for (guint i = 0; i < result->rules->len; i++) {
            RuleResult *rule = result->rules->pdata[i];
            if (rule->status == RULE_BROKEN && MAX(rule->severity, SEVERITY_MINOR) == severity)
                g_ptr_array_add(broken, rule);
        }
    }
    return broken;
}

const RuleResult *result_find_rule(const TableResult *result, const char *name)
{
    for (guint i = 0; i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (g_str_equal(rule->name, name))
            return rule;
    }
    return NULL;
}

const RuleResult *result_rule_of_finding(const TableResult *result, const char *finding)
{
    for (guint i = 0; i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (rule->status == RULE_BROKEN && g_strcmp0(rule->message, finding) == 0)
            return rule;
    }
    return NULL;
}

bool cause_is_learned(const Cause *cause)
{
    static const char *const codes[] = {"column_emptied", "frozen", "unusual_size", NULL};
    return cause->code && g_strv_contains(codes, cause->code);
}

const char *metric_null_count_column(const Metric *metric)
{
    return g_str_has_prefix(metric->name, NULL_COUNT_PREFIX) ? metric->name + strlen(NULL_COUNT_PREFIX) : NULL;
}

char *rule_fault_name(const RuleResult *rule)
{
    return g_strconcat("rule:", rule->name, NULL);
}

/* The cause names its columns only in words, so this takes every column that is mostly NULL. */
static void add_emptied_columns(const TableResult *result, GPtrArray *faults)
{
    for (guint i = 0; i < result->metrics->len; i++) {
        const Metric *metric = result->metrics->pdata[i];
        const char *column = metric_null_count_column(metric);
        const int64_t nulls = column && metric->value[TARGET] ? g_ascii_strtoll(metric->value[TARGET], NULL, 10) : 0;
        if (nulls > 0 && nulls > result->rows.side[TARGET] / 2)
            g_ptr_array_add(faults, g_strconcat("column_emptied:", column, NULL));
    }
}

GPtrArray *result_quality_faults(const TableResult *result)
{
    GPtrArray *faults = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (rule->status == RULE_BROKEN && rule->severity >= SEVERITY_WARNING)
            g_ptr_array_add(faults, rule_fault_name(rule));
    }
    for (guint i = 0; i < result->causes->len; i++) {
        const Cause *cause = result->causes->pdata[i];
        if (cause_is_learned(cause))
            g_ptr_array_add(faults, g_strdup(cause->code));
    }
    if (result_find_cause(result, "column_emptied"))
        add_emptied_columns(result, faults);
    return faults;
}

bool result_has_other_quality_fault(const TableResult *result, GPtrArray *known)
{
    g_autoptr(GPtrArray) faults = result_quality_faults(result);
    for (guint i = 0; i < faults->len; i++)
        if (!g_ptr_array_find_with_equal_func(known, faults->pdata[i], g_str_equal, NULL))
            return true;
    return false;
}

json_t *result_to_alert_json(const TableResult *result)
{
    json_t *object = result_to_json(result, DETAIL_NO_ROW_VALUES);
    json_t *metrics = json_object_get(object, "metrics");
    for (size_t i = json_array_size(metrics); i-- > 0;)
        if (g_str_has_prefix(json_text_member(json_array_get(metrics, i), "name"), NULL_COUNT_PREFIX))
            json_array_remove(metrics, i);
    return object;
}
