#include "checks/model/result_json.h"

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
    const char *text = text_at(object, name);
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

static void read_metric(TableResult *result, const json_t *object)
{
    Metric *metric =
        result_add_metric(result, text_at(object, "name"), text_at(object, "source"), text_at(object, "target"));
    metric->group = fields_from_json(json_object_get(object, "group"));
    metric->holds_row_value = flag_at(object, "holds_row_value");
}

static void read_difference(TableResult *result, const json_t *object)
{
    Difference *difference = result_add_difference(result, ROW_CHANGED);
    difference_kind_parse(text_at(object, "kind"), &difference->kind);
    difference->key = fields_from_json(json_object_get(object, "key"));
    difference->shard = g_strdup(text_at(object, "shard"));
    difference->in_flight = flag_at(object, "in_flight");
    json_t *columns = json_object_get(object, "columns");
    for (void *at = json_object_iter(columns); at != NULL; at = json_object_iter_next(columns, at)) {
        const json_t *values = json_object_iter_value(at);
        difference_add_column(difference, json_object_iter_key(at), text_at(values, "source"),
                              text_at(values, "target"));
    }
}

static void read_cause(TableResult *result, const json_t *object)
{
    result_add_cause(result, text_at(object, "code"), text_at(object, "evidence"), text_at(object, "next"));
}

static void read_schema(TableResult *result, const json_t *object)
{
    SchemaFinding *finding =
        result_add_schema(result, text_at(object, "aspect"), text_at(object, "column"), text_at(object, "source"),
                          text_at(object, "target"), text_at(object, "message"));
    finding->differs = flag_at(object, "differs");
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
    read_each(result, json_object_get(object, "metrics"), read_metric);
    read_each(result, json_object_get(object, "differences"), read_difference);
    read_each(result, json_object_get(object, "causes"), read_cause);
    read_each(result, json_object_get(object, "schema"), read_schema);
    strings_from_json(json_object_get(object, "notes"), result->notes);
    strings_from_json(json_object_get(object, "findings"), result->findings);
    read_counts(json_object_get(object, "column_rows"), result->column_rows);
    read_counts(json_object_get(object, "shard_rows"), result->shard_rows);
    result->examined_rows = json_integer_value(json_object_get(object, "examined_rows"));
    result->differs_since = g_strdup(text_at(object, "differs_since"));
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
    result->owner = g_strdup(text_at(object, "owner"));
    level_parse(text_at(object, "configured_level"), &result->configured_level);
    result->unreachable = g_strdup(text_at(object, "unreachable"));
    result->resumed = flag_at(object, "resumed");
    result->as_of = time_at(object, "as_of");
    result->started_at = time_at(object, "started_at");
    const json_t *milliseconds = json_object_get(object, "milliseconds");
    result->elapsed = span_at(milliseconds, "total");
    for (Side side = SOURCE; side < SIDES; side++) {
        result->relation[side] = g_strdup(text_at(json_object_get(object, "relation"), side_name(side)));
        result->filter[side] = g_strdup(text_at(json_object_get(object, "filter"), side_name(side)));
        result->reading[side] = span_at(milliseconds, side_name(side));
    }
}

TableResult *result_from_json(const json_t *object)
{
    TableResult *result = result_new(NULL, NULL);
    result->table = g_strdup(text_at(object, "table"));
    result->partition = g_strdup(text_at(object, "partition"));
    level_parse(text_at(object, "level"), &result->level);
    result->method = g_strdup(text_at(object, "method"));
    status_parse(text_at(object, "status"), &result->status);
    severity_parse(text_at(object, "severity"), &result->severity);
    result->error = g_strdup(text_at(object, "error"));
    read_findings(result, object);
    read_context(result, object);
    return result;
}
