#include "service/reports/signoff/table_section.h"

#include "alerting/quality.h"
#include "common/format.h"
#include "common/units.h"
#include "service/reports/diff_highlight.h"
#include "service/reports/formatting.h"
#include "service/reports/result_display.h"
#include "service/reports/terminal/summary.h"

static json_t *fields_values(const GPtrArray *fields, glong longest)
{
    json_t *values = json_array();
    for (guint i = 0; fields && i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        json_array_append_new(
            values, json_pack("{ss so}", "name", field->name, "value", highlight_value(field->value, longest)));
    }
    return values;
}

/* Masked values look equal whatever they are. A masked group does differ, since only those are listed. */
static json_t *metric_values(const Metric *metric, glong longest)
{
    bool masked = g_strcmp0(metric->value[SOURCE], MASKED) == 0;
    bool differs = g_strcmp0(metric->value[SOURCE], metric->value[TARGET]) != 0 || (masked && metric->group);
    json_t *values = highlight_pair(metric->value, longest);
    json_object_update_new(values, json_pack("{ss so sb sb}", "name", metric->name, "group",
                                             fields_values(metric->group, longest), "differs", differs, "equal",
                                             !differs && !masked));
    return values;
}

static void add_metrics(json_t *values, const TableResult *result, SectionLimits limits)
{
    const GPtrArray *metrics = result->metrics;
    json_t *totals = json_array();
    json_t *groups = json_array();
    json_int_t more = 0;
    for (guint i = 0; i < metrics->len; i++) {
        const Metric *metric = metrics->pdata[i];
        if (!display_shows_metric(result, metric))
            continue;
        if (metric->group && json_array_size(groups) == MIN(limits.rows, MAX_SHOWN_GROUPS))
            more++;
        else
            json_array_append_new(metric->group ? groups : totals, metric_values(metric, limits.characters));
    }
    json_object_update_new(values, json_pack("{so so sI}", "metrics", totals, "groups", groups, "more_groups", more));
}

/* `fresh` fails as a whole, and `rows` counts the rows that are short or over. */
static json_t *rule_figures(const RuleResult *rule)
{
    if (rule->failing <= 0 || rule->kind == RULE_FRESH)
        return json_null();
    if (rule->kind == RULE_ROWS)
        return json_sprintf("off by %s", show_rows(rule->failing).text);
    if (rule->rows == 0)
        return json_string(show_rows(rule->failing).text);
    return json_sprintf("%s of %s (%s)", show_count(rule->failing).text, show_rows(rule->rows).text,
                        show_share((double)rule->failing, (double)rule->rows).text);
}

static json_t *rule_values(const RuleResult *rule)
{
    static const char *const outcomes[] = {
        [RULE_PASSED] = "passed", [RULE_BROKEN] = "broken", [RULE_WAITING] = "waiting", [RULE_WAIVED] = "waived"};
    json_t *keys = json_array();
    for (guint i = 0; i < rule->keys->len; i++)
        json_array_append_new(keys, json_pack("{so}", "fields", fields_values(rule->keys->pdata[i], WHOLE_VALUES)));
    return json_pack("{ss ss sb so ss? so}", "name", rule->name, "outcome", outcomes[rule->status], "broken",
                     rule->status == RULE_BROKEN, "figures", rule_figures(rule), "origin",
                     rule_origin_name(rule->origin), "keys", keys);
}

/* The broken ones first. */
static json_t *rules_values(const TableResult *result)
{
    json_t *rules = json_array();
    g_autoptr(GPtrArray) broken = result_broken_rules(result);
    for (guint i = 0; i < broken->len; i++)
        json_array_append_new(rules, rule_values(broken->pdata[i]));
    for (guint i = 0; i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (rule->status != RULE_BROKEN)
            json_array_append_new(rules, rule_values(rule));
    }
    return rules;
}

/* `schema` keeps the findings that matter. The harmless notes are folded under one line. */
static void add_schema(json_t *values, const TableResult *result)
{
    json_t *findings = json_array();
    json_t *harmless = json_array();
    for (guint i = 0; i < result->schema->len; i++)
        json_array_append(display_is_harmless(result->schema->pdata[i]) ? harmless : findings,
                          json_array_get(json_object_get(values, "schema"), i));
    g_autofree char *summary = display_harmless_summary(result);
    json_object_update_new(values, json_pack("{so ss? sb so}", "schema", findings, "harmless_summary", summary,
                                             "folds_harmless", json_array_size(harmless) > 1, "harmless", harmless));
}

static json_t *column_values(const ColumnDifference *column, DifferenceKind kind, glong longest)
{
    Side side = kind == ROW_MISSING ? SOURCE : TARGET;
    json_t *values = kind == ROW_CHANGED
                         ? highlight_pair(column->value, longest)
                         : json_pack("{so}", side_name(side), highlight_value(column->value[side], longest));
    json_object_set_new(values, "name", json_string(column->name));
    return values;
}

json_t *report_row_values(const Difference *row, glong longest)
{
    json_t *columns = json_array();
    for (guint i = 0; i < row->columns->len; i++)
        json_array_append_new(columns, column_values(row->columns->pdata[i], row->kind, longest));
    const char *kind = difference_kind_name(row->kind);
    return json_pack("{ss sb sb sb ss? so so}", "kind", kind, kind, true, "in_flight", row->in_flight, "waived",
                     row->waived, "shard", row->shard, "key", fields_values(row->key, longest), "columns", columns);
}

static DifferenceReader add_rows(json_t *values, const TableResult *result, guint limit)
{
    int64_t total = 0;
    const DifferenceReader rows = result_pick_differences(result, limit, &total);
    const json_int_t shown = rows.count;
    json_object_update_new(values,
                           json_pack("{sb sI sI}", "has_differences", shown > 0, "more_rows", MAX(total - shown, 0),
                                     "more_in_csv", difference_list_length(result->difference_list) - shown));
    return rows;
}

static json_t *column_counts(const GPtrArray *counts)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < counts->len; i++) {
        const NamedCount *count = counts->pdata[i];
        append_item(text, ", ", "%s (%s)", count->name, show_count(count->rows).text);
    }
    return json_string(text->str);
}

json_t *report_table_values(const TableResult *result, SectionLimits limits, GTimeZone *zone, DifferenceReader *rows)
{
    json_t *values = result_to_json(result, DETAIL_NO_ROW_VALUES);
    add_metrics(values, result, limits);
    add_schema(values, result);
    json_object_update_new(
        values, json_pack("{so sb}", "rules", rules_values(result), "rules_only", result_is_rules_only(result)));
    *rows = add_rows(values, result, limits.rows);
    g_autofree char *elapsed = duration_text(result->elapsed);
    bool older = g_strcmp0(result->differs_since, result->partition) != 0;
    json_object_update_new(
        values,
        json_pack("{ss ss ss? s{ss? ss?} so so? ss ss?}", "grade", summary_word(result->status, result->severity),
                  "depth", display_depth(result->method, result->level), "differs_since",
                  older ? result->differs_since : NULL, "filter", "source", result->filter[SOURCE], "target",
                  result->filter[TARGET], "column_rows", column_counts(result->column_rows), "as_of",
                  result->as_of ? local_time_json(result->as_of, zone) : NULL, "elapsed", elapsed, "sampled",
                  result->sampled < 1 ? show_share(result->sampled, 1).text : NULL));
    return values;
}
