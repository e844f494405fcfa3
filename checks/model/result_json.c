#include "checks/model/result_json.h"

/* Jansson refuses text that is not UTF-8, which a damaged history may hold. */
static json_t *text_json(const char *text)
{
    if (text == NULL)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

static json_t *count_json(int64_t count)
{
    return count != COUNT_UNKNOWN ? json_integer(count) : json_null();
}

static json_t *time_json(int64_t unix_micros)
{
    if (unix_micros == 0)
        return json_null();
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, unix_micros);
    g_autofree char *text = time != NULL ? g_date_time_format_iso8601(time) : NULL;
    return text_json(text);
}

static json_t *milliseconds_json(GTimeSpan span)
{
    return json_integer(span / G_TIME_SPAN_MILLISECOND);
}

static json_t *with_sides(json_t *object, char *const value[SIDES])
{
    json_object_set_new(object, "source", text_json(value[SOURCE]));
    json_object_set_new(object, "target", text_json(value[TARGET]));
    return object;
}

json_t *strings_json(const GPtrArray *strings)
{
    json_t *array = json_array();
    for (guint i = 0; strings != NULL && i < strings->len; i++)
        json_array_append_new(array, text_json(strings->pdata[i]));
    return array;
}

json_t *fields_json(const GPtrArray *fields)
{
    if (fields == NULL)
        return json_null();
    json_t *object = json_object();
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        json_object_set_new(object, field->name, text_json(field->value));
    }
    return object;
}

static json_t *counts_json(const GPtrArray *counts)
{
    json_t *object = json_object();
    for (guint i = 0; i < counts->len; i++) {
        const NamedCount *count = counts->pdata[i];
        json_object_set_new(object, count->name, json_integer(count->rows));
    }
    return object;
}

json_t *row_counts_json(const RowCounts *rows)
{
    json_t *object = json_object();
    for (Side side = SOURCE; side < SIDES; side++)
        json_object_set_new(object, side_name(side), count_json(rows->side[side]));
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        json_object_set_new(object, difference_kind_name(kind), count_json(rows->kind[kind]));
    json_object_set_new(object, "in_flight", count_json(rows->in_flight));
    json_object_set_new(object, "waived", count_json(rows->waived));
    if (rows->waived_measures > 0)
        json_object_set_new(object, "waived_measures", count_json(rows->waived_measures));
    return object;
}

json_t *metric_json(const Metric *metric)
{
    json_t *object =
        with_sides(json_pack("{ss so}", "name", metric->name, "group", fields_json(metric->group)), metric->value);
    if (metric->holds_row_value)
        json_object_set_new(object, "holds_row_value", json_true());
    return object;
}

static json_t *metrics_json(const GPtrArray *metrics, ResultDetail detail)
{
    json_t *array = json_array();
    for (guint i = 0; detail != DETAIL_NO_LONG_LISTS && i < metrics->len; i++) {
        const Metric *metric = metrics->pdata[i];
        if (!metric->holds_row_value || detail != DETAIL_NO_ROW_VALUES)
            json_array_append_new(array, metric_json(metric));
    }
    return array;
}

static json_t *difference_json(const Difference *difference)
{
    json_t *object =
        json_pack("{ss so}", "kind", difference_kind_name(difference->kind), "key", fields_json(difference->key));
    if (difference->columns->len > 0) {
        json_t *columns = json_object();
        for (guint i = 0; i < difference->columns->len; i++) {
            const ColumnDifference *column = difference->columns->pdata[i];
            json_object_set_new(columns, column->name, with_sides(json_object(), column->value));
        }
        json_object_set_new(object, "columns", columns);
    }
    if (difference->shard != NULL)
        json_object_set_new(object, "shard", json_string(difference->shard));
    if (difference->in_flight)
        json_object_set_new(object, "in_flight", json_true());
    if (difference->waived)
        json_object_set_new(object, "waived", json_true());
    return object;
}

static json_t *cause_json(const Cause *cause)
{
    return json_pack("{ss? ss? ss?}", "code", cause->code, "evidence", cause->evidence, "next", cause->next);
}

static json_t *schema_json(const SchemaFinding *finding)
{
    return with_sides(json_pack("{ss? ss? ss? sb}", "aspect", finding->aspect, "column", finding->column, "message",
                                finding->message, "differs", finding->differs),
                      finding->value);
}

static json_t *rule_json(const RuleResult *rule, ResultDetail detail)
{
    json_t *passed = rule->status == RULE_WAITING ? json_null() : json_boolean(rule->status == RULE_PASSED);
    json_t *share =
        rule_has_share(rule->kind, rule->rows) ? json_real((double)rule->failing / (double)rule->rows) : json_null();
    json_t *object = json_pack("{ss ss so so ss? so so ss so}", "name", rule->name, "check",
                               rule_kind_names[rule->kind], "passed", passed, "failing", count_json(rule->failing),
                               "origin", rule_origin_name(rule->origin), "rows", count_json(rule->rows), "share", share,
                               "severity", severity_name(rule->severity), "message", text_json(rule->message));
    if (rule->status == RULE_WAIVED)
        json_object_set_new(object, "waived", json_true());
    if (detail == DETAIL_NO_ROW_VALUES)
        return object;
    json_t *keys = json_array();
    for (guint i = 0; i < rule->keys->len; i++)
        json_array_append_new(keys, fields_json(rule->keys->pdata[i]));
    json_object_set_new(object, "keys", keys);
    return object;
}

static void add_rules(json_t *object, const TableResult *result, ResultDetail detail)
{
    json_t *rules = json_array();
    for (guint i = 0; i < result->rules->len; i++)
        json_array_append_new(rules, rule_json(result->rules->pdata[i], detail));
    json_object_set_new(object, "rules", rules);
    if (rule_results_count(result->rules, RULE_BROKEN) > 0)
        json_object_set_new(object, "severity_before_rules", json_string(severity_name(result->severity_before_rules)));
}

json_t *waiver_json(const Waiver *waiver)
{
    return json_pack("{sI ss so so so so so}", "id", (json_int_t)waiver->id, "kind", waiver_kind_name(waiver->kind),
                     "name", text_json(waiver->name), "reason", text_json(waiver->reason), "by",
                     text_json(waiver->created_by), "since", time_json(waiver->created_at), "until",
                     time_json(waiver->ends_at));
}

static void add_waivers(json_t *object, const TableResult *result)
{
    json_t *waivers = json_array();
    for (guint i = 0; i < result->waivers->len; i++)
        json_array_append_new(waivers, waiver_json(result->waivers->pdata[i]));
    json_object_set_new(object, "waivers", waivers);
}

static void add_findings(json_t *object, const TableResult *result, ResultDetail detail)
{
    json_object_set_new(object, "metrics", metrics_json(result->metrics, detail));
    if (detail != DETAIL_NO_ROW_VALUES)
        json_object_set_new(object, "differences", json_array());
    json_t *causes = json_array();
    for (guint i = 0; i < result->causes->len; i++)
        json_array_append_new(causes, cause_json(result->causes->pdata[i]));
    json_object_set_new(object, "causes", causes);
    json_t *schema = json_array();
    for (guint i = 0; i < result->schema->len; i++)
        json_array_append_new(schema, schema_json(result->schema->pdata[i]));
    json_object_set_new(object, "schema", schema);
    json_object_set_new(object, "notes", strings_json(result->notes));
    json_object_set_new(object, "findings", strings_json(result->findings));
    json_object_set_new(object, "column_rows", counts_json(result->column_rows));
    json_object_set_new(object, "examined_rows", json_integer(result->examined_rows));
    json_object_set_new(object, "shard_rows", counts_json(result->shard_rows));
    json_object_set_new(object, "differs_since", text_json(result->differs_since));
}

static void add_context(json_t *object, const TableResult *result, ResultDetail detail)
{
    json_object_set_new(object, "coverage",
                        json_pack("{so so so so sf sb}", "key", strings_json(result->key_columns), "covered",
                                  strings_json(result->covered), "uncovered", strings_json(result->uncovered),
                                  "ignored", strings_json(result->ignored), "sampled", result->sampled, "lower_bounds",
                                  result->lower_bounds));
    json_object_set_new(object, "owner", text_json(result->owner));
    json_object_set_new(object, "runbook", text_json(result->runbook));
    json_object_set_new(object, "job_url", text_json(result->job_url));
    json_object_set_new(object, "configured_level", json_string(level_name(result->configured_level)));
    json_object_set_new(object, "unreachable", text_json(result->unreachable));
    json_object_set_new(object, "resumed", json_boolean(result->resumed));
    json_object_set_new(object, "relation", with_sides(json_object(), result->relation));
    if (detail != DETAIL_NO_ROW_VALUES)
        json_object_set_new(object, "filter", with_sides(json_object(), result->filter));
    json_object_set_new(object, "as_of", time_json(result->as_of));
    json_object_set_new(object, "started_at", time_json(result->started_at));
    json_object_set_new(object, "milliseconds",
                        json_pack("{so so so}", "total", milliseconds_json(result->elapsed), "source",
                                  milliseconds_json(result->reading[SOURCE]), "target",
                                  milliseconds_json(result->reading[TARGET])));
}

json_t *result_to_json(const TableResult *result, ResultDetail detail)
{
    json_t *object =
        json_pack("{so so ss so ss ss so so}", "table", text_json(result->table), "partition",
                  text_json(result->partition), "level", level_name(result->level), "method", text_json(result->method),
                  "status", status_name(result->status), "severity", severity_name(result->severity), "error",
                  text_json(result->error), "rows", row_counts_json(&result->rows));
    add_findings(object, result, detail);
    add_rules(object, result, detail);
    add_waivers(object, result);
    add_context(object, result, detail);
    return object;
}

static void write_metrics(JsonWriter *writer, const GPtrArray *metrics)
{
    json_writer_begin_array(writer, "metrics");
    for (guint i = 0; i < metrics->len; i++)
        json_writer_add(writer, NULL, metric_json(metrics->pdata[i]));
    json_writer_end_array(writer);
}

static void write_differences(JsonWriter *writer, const DifferenceList *list)
{
    json_writer_begin_array(writer, "differences");
    g_auto(DifferenceReader) reader = difference_reader(list);
    for (const Difference *difference = NULL; (difference = difference_reader_next(&reader)) != NULL;)
        json_writer_add(writer, NULL, difference_json(difference));
    json_writer_end_array(writer);
}

void result_write_json(JsonWriter *writer, const TableResult *result)
{
    g_autoptr(json_t) object = result_to_json(result, DETAIL_NO_LONG_LISTS);
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        if (strcmp(name, "metrics") == 0)
            write_metrics(writer, result->metrics);
        else if (strcmp(name, "differences") == 0)
            write_differences(writer, result->difference_list);
        else
            json_writer_add(writer, name, json_incref(json_object_iter_value(at)));
    }
}

static bool flag_at(const json_t *object, const char *name)
{
    return json_is_true(json_object_get(object, name));
}

static int64_t count_at(const json_t *object, const char *name)
{
    const json_t *count = json_object_get(object, name);
    return json_is_integer(count) ? json_integer_value(count) : COUNT_UNKNOWN;
}

static int64_t time_at(const json_t *object, const char *name)
{
    const char *text = json_text_member(object, name);
    g_autoptr(GDateTime) time = text != NULL ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    return time != NULL ? g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time) : 0;
}

static GTimeSpan span_at(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name)) * G_TIME_SPAN_MILLISECOND;
}

void strings_from_json(const json_t *array, GPtrArray *strings)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_ptr_array_add(strings, g_strdup(json_string_value(json_array_get(array, i))));
}

GPtrArray *fields_from_json(json_t *object)
{
    if (!json_is_object(object))
        return NULL;
    GPtrArray *fields = fields_new();
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at))
        fields_add(fields, json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
    return fields;
}

static void read_counts(json_t *object, GPtrArray *counts)
{
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at))
        counts_add(counts, json_object_iter_key(at), json_integer_value(json_object_iter_value(at)));
}

void metric_from_json(TableResult *result, const json_t *object)
{
    Metric *metric = result_add_metric(result, json_text_member(object, "name"), json_text_member(object, "source"),
                                       json_text_member(object, "target"));
    metric->group = fields_from_json(json_object_get(object, "group"));
    metric->holds_row_value = flag_at(object, "holds_row_value");
}

static void read_cause(TableResult *result, const json_t *object)
{
    result_add_cause(result, json_text_member(object, "code"), json_text_member(object, "evidence"),
                     json_text_member(object, "next"));
}

static void read_schema(TableResult *result, const json_t *object)
{
    SchemaFinding *finding = result_add_schema(result, json_text_member(object, "aspect"),
                                               json_text_member(object, "column"), json_text_member(object, "source"),
                                               json_text_member(object, "target"), json_text_member(object, "message"));
    finding->differs = flag_at(object, "differs");
}

static void read_rule(TableResult *result, const json_t *object)
{
    RuleKind kind = RULE_SQL;
    const char *name = json_text_member(object, "name");
    if (name == NULL || !rule_kind_parse(json_text_member(object, "check"), &kind))
        return;
    RuleResult *rule = rule_results_add(result->rules, name, kind);
    const json_t *passed = json_object_get(object, "passed");
    rule->status = json_is_true(passed) ? RULE_PASSED : json_is_false(passed) ? RULE_BROKEN : RULE_WAITING;
    if (flag_at(object, "waived"))
        rule->status = RULE_WAIVED;
    severity_parse(json_text_member(object, "severity"), &rule->severity);
    rule->origin = rule_origin_parse(json_text_member(object, "origin"));
    rule->failing = count_at(object, "failing");
    rule->rows = count_at(object, "rows");
    rule->message = g_strdup(json_text_member(object, "message"));
    const json_t *keys = json_object_get(object, "keys");
    for (size_t i = 0; i < json_array_size(keys); i++)
        if (json_is_object(json_array_get(keys, i)))
            g_ptr_array_add(rule->keys, fields_from_json(json_array_get(keys, i)));
}

static void read_waiver(TableResult *result, const json_t *object)
{
    Waiver *waiver = g_new0(Waiver, 1);
    waiver->id = count_at(object, "id");
    waiver->table = g_strdup(result->table);
    waiver_kind_parse(json_text_member(object, "kind"), &waiver->kind);
    waiver->name = g_strdup(json_text_member(object, "name"));
    waiver->reason = g_strdup(json_text_member(object, "reason"));
    waiver->created_by = g_strdup(json_text_member(object, "by"));
    waiver->created_at = time_at(object, "since");
    waiver->ends_at = time_at(object, "until");
    g_ptr_array_add(result->waivers, waiver);
}

static void read_each(TableResult *result, const json_t *array, void (*read)(TableResult *, const json_t *))
{
    for (size_t i = 0; i < json_array_size(array); i++)
        read(result, json_array_get(array, i));
}

static void read_findings(TableResult *result, const json_t *object)
{
    const json_t *rows = json_object_get(object, "rows");
    for (Side side = SOURCE; side < SIDES; side++)
        result->rows.side[side] = count_at(rows, side_name(side));
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        result->rows.kind[kind] = count_at(rows, difference_kind_name(kind));
    result->rows.in_flight = count_at(rows, "in_flight");
    result->rows.waived = count_at(rows, "waived");
    result->rows.waived_measures = MAX(count_at(rows, "waived_measures"), 0);
    read_each(result, json_object_get(object, "waivers"), read_waiver);
    read_each(result, json_object_get(object, "metrics"), metric_from_json);
    read_each(result, json_object_get(object, "causes"), read_cause);
    read_each(result, json_object_get(object, "schema"), read_schema);
    read_each(result, json_object_get(object, "rules"), read_rule);
    severity_parse(json_text_member(object, "severity_before_rules"), &result->severity_before_rules);
    strings_from_json(json_object_get(object, "notes"), result->notes);
    strings_from_json(json_object_get(object, "findings"), result->findings);
    read_counts(json_object_get(object, "column_rows"), result->column_rows);
    read_counts(json_object_get(object, "shard_rows"), result->shard_rows);
    result->examined_rows = json_integer_value(json_object_get(object, "examined_rows"));
    result->differs_since = g_strdup(json_text_member(object, "differs_since"));
}

static void read_context(TableResult *result, const json_t *object)
{
    const json_t *coverage = json_object_get(object, "coverage");
    strings_from_json(json_object_get(coverage, "key"), result->key_columns);
    strings_from_json(json_object_get(coverage, "covered"), result->covered);
    strings_from_json(json_object_get(coverage, "uncovered"), result->uncovered);
    strings_from_json(json_object_get(coverage, "ignored"), result->ignored);
    if (json_is_number(json_object_get(coverage, "sampled")))
        result->sampled = json_number_value(json_object_get(coverage, "sampled"));
    result->lower_bounds = flag_at(coverage, "lower_bounds");
    result->owner = g_strdup(json_text_member(object, "owner"));
    result->runbook = g_strdup(json_text_member(object, "runbook"));
    result->job_url = g_strdup(json_text_member(object, "job_url"));
    level_parse(json_text_member(object, "configured_level"), &result->configured_level);
    result->unreachable = g_strdup(json_text_member(object, "unreachable"));
    result->resumed = flag_at(object, "resumed");
    result->as_of = time_at(object, "as_of");
    result->started_at = time_at(object, "started_at");
    const json_t *milliseconds = json_object_get(object, "milliseconds");
    result->elapsed = span_at(milliseconds, "total");
    for (Side side = SOURCE; side < SIDES; side++) {
        result->relation[side] = g_strdup(json_text_member(json_object_get(object, "relation"), side_name(side)));
        result->filter[side] = g_strdup(json_text_member(json_object_get(object, "filter"), side_name(side)));
        result->reading[side] = span_at(milliseconds, side_name(side));
    }
}

TableResult *result_from_json(const json_t *object)
{
    TableResult *result = result_new(NULL, NULL);
    result->table = g_strdup(json_text_member(object, "table"));
    result->partition = g_strdup(json_text_member(object, "partition"));
    level_parse(json_text_member(object, "level"), &result->level);
    result->method = g_strdup(json_text_member(object, "method"));
    status_parse(json_text_member(object, "status"), &result->status);
    severity_parse(json_text_member(object, "severity"), &result->severity);
    result->error = g_strdup(json_text_member(object, "error"));
    read_findings(result, object);
    read_context(result, object);
    return result;
}
