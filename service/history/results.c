#include "service/history/results.h"

#include "checks/model/result_json.h"
#include "service/history/record_reader.h"

#include <inttypes.h>
#include <math.h>

static const char *const kind_names[] = {"check", "revisit", "schema", "failed_sync", "missed_deadline"};

const char *check_kind_name(CheckKind kind)
{
    return kind_names[kind];
}

CheckKind check_kind_from_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kind_names); i++)
        if (strcmp(name, kind_names[i]) == 0)
            return (CheckKind)i;
    return KIND_CHECK;
}

/* As a JSON object; NULL for NULL. */
static char *fields_text(const GPtrArray *fields)
{
    g_autoptr(json_t) object = fields_json(fields);
    return fields ? json_dumps(object, JSON_COMPACT) : NULL;
}

static char *names_text(const GPtrArray *names)
{
    g_autoptr(json_t) array = strings_json(names);
    return json_dumps(array, JSON_COMPACT);
}

static Arg arg_seconds(GTimeSpan span)
{
    return arg_real((double)span / G_TIME_SPAN_SECOND);
}

static bool save_check(Store *store, const TableResult *result, const CheckContext *context, int64_t *id,
                       GError **error)
{
    g_autofree char *day = g_strndup(result->partition, strlen("2026-12-24"));
    g_autofree char *keys = names_text(result->key_columns);
    g_autofree char *covered = names_text(result->covered);
    g_autofree char *uncovered = names_text(result->uncovered);
    g_autofree char *ignored = names_text(result->ignored);
    const RowCounts *counts = &result->rows;
    // clang-format off
    g_autoptr(Rows) rows = store_query(store,
        "INSERT INTO checks (run_id, table_id, partition_id, day, kind, sync_id, status, severity, error,"
        " level, configured_level, level_reason, owner, method,"
        " source_rows, target_rows, missing_rows, extra_rows, changed_rows, in_flight_rows, examined_rows,"
        " lower_bounds, sampled, resumed, usual_rows, differs_since,"
        " source_relation, target_relation, source_filter, target_filter,"
        " key_columns, covered_columns, uncovered_columns, ignored_columns,"
        " as_of, started_at, seconds, source_seconds, target_seconds)"
        " VALUES (?,?,?,?,?,?,?,?,?, ?,?,?,?,?, ?,?,?,?,?,?,?, ?,?,?,?,?, ?,?,?,?, ?,?,?,?, ?,?,?,?,?) RETURNING id",
        ARGS(arg_text(context->run_id), arg_text(result->table), arg_text(result->partition), arg_text(day),
             arg_text(check_kind_name(context->kind)), arg_text(context->sync_id),
             arg_text(status_name(result->status)), arg_text(severity_name(result->severity)), arg_text(result->error),
             arg_text(level_name(result->level)), arg_text(level_name(result->configured_level)),
             arg_text(context->level_reason), arg_text(result->owner), arg_text(result->method),
             arg_count(counts->side[SOURCE]), arg_count(counts->side[TARGET]), arg_count(counts->kind[ROW_MISSING]),
             arg_count(counts->kind[ROW_EXTRA]), arg_count(counts->kind[ROW_CHANGED]), arg_count(counts->in_flight),
             arg_count(result->examined_rows),
             arg_int(result->lower_bounds), arg_real(result->sampled), arg_int(result->resumed),
             arg_count(context->usual_rows), arg_text(result->differs_since),
             arg_text(result->relation[SOURCE]), arg_text(result->relation[TARGET]),
             arg_text(result->filter[SOURCE]), arg_text(result->filter[TARGET]),
             arg_text(keys), arg_text(covered), arg_text(uncovered), arg_text(ignored),
             arg_time(result->as_of), arg_time(result->started_at), arg_seconds(result->elapsed),
             arg_seconds(result->reading[SOURCE]), arg_seconds(result->reading[TARGET])),
        error);
    // clang-format on
    if (rows)
        *id = rows_int(rows, 0, 0);
    return rows != NULL;
}

static bool save_metrics(Store *store, int64_t id, const GPtrArray *metrics, GError **error)
{
    for (guint i = 0; i < metrics->len; i++) {
        const Metric *metric = metrics->pdata[i];
        g_autofree char *group = fields_text(metric->group);
        if (!store_run(store,
                       "INSERT INTO metrics (check_id, ordinal, name, group_key, source_value, target_value,"
                       " holds_row_value) VALUES (?, ?, ?, ?, ?, ?, ?)",
                       ARGS(arg_int(id), arg_int(i), arg_text(metric->name), arg_text(group),
                            arg_text(metric->value[SOURCE]), arg_text(metric->value[TARGET]),
                            arg_int(metric->holds_row_value)),
                       error))
            return false;
    }
    return true;
}

static bool save_differences(Store *store, int64_t id, const GPtrArray *differences, GError **error)
{
    static const ColumnDifference no_column = {0};
    int64_t ordinal = 0;
    for (guint row = 0; row < differences->len; row++) {
        const Difference *difference = differences->pdata[row];
        g_autofree char *key = fields_text(difference->key);
        guint columns = difference->columns ? difference->columns->len : 0;
        for (guint i = 0; i < MAX(columns, 1); i++) {
            const ColumnDifference *column = columns ? difference->columns->pdata[i] : &no_column;
            if (!store_run(store,
                           "INSERT INTO differences (check_id, ordinal, row_ordinal, kind, in_flight, shard, row_key,"
                           " column_name, source_value, target_value) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           ARGS(arg_int(id), arg_int(ordinal++), arg_int(row),
                                arg_text(difference_kind_name(difference->kind)), arg_int(difference->in_flight),
                                arg_text(difference->shard), arg_text(key), arg_text(column->name),
                                arg_text(column->value[SOURCE]), arg_text(column->value[TARGET])),
                           error))
                return false;
        }
    }
    return true;
}

static bool save_causes(Store *store, int64_t id, const GPtrArray *causes, GError **error)
{
    for (guint i = 0; i < causes->len; i++) {
        const Cause *cause = causes->pdata[i];
        if (!store_run(
                store, "INSERT INTO causes (check_id, ordinal, code, evidence, next_step) VALUES (?, ?, ?, ?, ?)",
                ARGS(arg_int(id), arg_int(i), arg_text(cause->code), arg_text(cause->evidence), arg_text(cause->next)),
                error))
            return false;
    }
    return true;
}

static bool save_schema(Store *store, int64_t id, const GPtrArray *findings, GError **error)
{
    for (guint i = 0; i < findings->len; i++) {
        const SchemaFinding *finding = findings->pdata[i];
        if (!store_run(store,
                       "INSERT INTO schema_findings (check_id, ordinal, aspect, column_name, source_value,"
                       " target_value, message, differs) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                       ARGS(arg_int(id), arg_int(i), arg_text(finding->aspect), arg_text(finding->column),
                            arg_text(finding->value[SOURCE]), arg_text(finding->value[TARGET]),
                            arg_text(finding->message), arg_int(finding->differs)),
                       error))
            return false;
    }
    return true;
}

static bool save_remarks(Store *store, int64_t id, const char *kind, const GPtrArray *messages, GError **error)
{
    for (guint i = 0; i < messages->len; i++)
        if (!store_run(store, "INSERT INTO remarks (check_id, kind, ordinal, message) VALUES (?, ?, ?, ?)",
                       ARGS(arg_int(id), arg_text(kind), arg_int(i), arg_text(messages->pdata[i])), error))
            return false;
    return true;
}

static bool save_breakdown(Store *store, int64_t id, const char *kind, const GPtrArray *counts, GError **error)
{
    for (guint i = 0; i < counts->len; i++) {
        const NamedCount *count = counts->pdata[i];
        if (!store_run(
                store, "INSERT INTO breakdowns (check_id, kind, ordinal, name, row_count) VALUES (?, ?, ?, ?, ?)",
                ARGS(arg_int(id), arg_text(kind), arg_int(i), arg_text(count->name), arg_int(count->rows)), error))
            return false;
    }
    return true;
}

bool results_save(Store *store, const TableResult *result, const CheckContext *context, int64_t *check_id,
                  GError **error)
{
    if (!save_check(store, result, context, check_id, error))
        return false;
    int64_t id = *check_id;
    if (!save_metrics(store, id, result->metrics, error))
        return false;
    if (!save_differences(store, id, result->differences, error))
        return false;
    if (!save_causes(store, id, result->causes, error))
        return false;
    if (!save_schema(store, id, result->schema, error))
        return false;
    if (!save_remarks(store, id, "finding", result->findings, error))
        return false;
    if (!save_remarks(store, id, "note", result->notes, error))
        return false;
    if (!save_breakdown(store, id, "column", result->column_rows, error))
        return false;
    return save_breakdown(store, id, "shard", result->shard_rows, error);
}

static void next_copy(RecordReader *reader, char **field)
{
    g_free(*field);
    *field = g_strdup(row_next_text(reader));
}

static GTimeSpan next_span(RecordReader *reader)
{
    return llround(row_next_real(reader) * G_TIME_SPAN_SECOND);
}

static Level next_level(RecordReader *reader, Level fallback)
{
    const char *text = row_next_text(reader);
    Level level = fallback;
    if (text)
        level_parse(text, &level);
    return level;
}

void results_parse_names(const char *text, GPtrArray *names)
{
    g_autoptr(json_t) array = text ? json_loads(text, 0, NULL) : NULL;
    strings_from_json(array, names);
}

static GPtrArray *parse_fields(const char *text)
{
    g_autoptr(json_t) object = text ? json_loads(text, 0, NULL) : NULL;
    return fields_from_json(object);
}

static const char check_sql[] =
    "SELECT table_id, partition_id, owner, method, error, differs_since, source_relation, source_filter,"
    " source_seconds, target_relation, target_filter, target_seconds, status, severity, level, configured_level,"
    " " ROW_COUNT_COLUMNS ", examined_rows, lower_bounds, resumed,"
    " key_columns, covered_columns, uncovered_columns, ignored_columns, seconds, sampled, as_of, started_at"
    " FROM checks WHERE id = ?";

static void read_check(TableResult *result, RecordReader *reader)
{
    char **texts[] = {&result->table,  &result->partition, &result->owner,
                      &result->method, &result->error,     &result->differs_since};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        next_copy(reader, texts[i]);
    for (Side side = SOURCE; side < SIDES; side++) {
        next_copy(reader, &result->relation[side]);
        next_copy(reader, &result->filter[side]);
        result->reading[side] = next_span(reader);
    }
    result->status = row_next_status(reader);
    result->severity = row_next_severity(reader);
    result->level = next_level(reader, result->level);
    result->configured_level = next_level(reader, result->level);
    result->rows = row_next_counts(reader);
    result->examined_rows = row_next_count(reader);
    result->lower_bounds = row_next_count(reader) > 0;
    result->resumed = row_next_count(reader) > 0;
    results_parse_names(row_next_text(reader), result->key_columns);
    results_parse_names(row_next_text(reader), result->covered);
    results_parse_names(row_next_text(reader), result->uncovered);
    results_parse_names(row_next_text(reader), result->ignored);
    result->elapsed = next_span(reader);
    result->sampled = row_next_real(reader);
    result->as_of = row_next_time(reader);
    result->started_at = row_next_time(reader);
}

static const char *cell(const RecordReader *reader, size_t column)
{
    return rows_text(reader->rows, reader->row, column);
}

static int64_t number(const RecordReader *reader, size_t column)
{
    return rows_int(reader->rows, reader->row, column);
}

static void read_metric(TableResult *result, RecordReader *reader)
{
    Metric *metric = result_add_metric(result, cell(reader, 0), cell(reader, 1), cell(reader, 2));
    metric->group = parse_fields(cell(reader, 3));
    metric->holds_row_value = number(reader, 4);
}

static void read_difference(TableResult *result, RecordReader *reader)
{
    if (reader->row == 0 || number(reader, 0) != rows_int(reader->rows, reader->row - 1, 0)) {
        DifferenceKind kind = ROW_CHANGED;
        difference_kind_parse(cell(reader, 1), &kind);
        Difference *difference = result_add_difference(result, kind);
        difference->in_flight = number(reader, 2);
        difference->shard = g_strdup(cell(reader, 3));
        difference->key = parse_fields(cell(reader, 4));
    }
    if (cell(reader, 5))
        difference_add_column(result->differences->pdata[result->differences->len - 1], cell(reader, 5),
                              cell(reader, 6), cell(reader, 7));
}

static void read_cause(TableResult *result, RecordReader *reader)
{
    result_add_cause(result, cell(reader, 0), cell(reader, 1), cell(reader, 2));
}

static void read_schema(TableResult *result, RecordReader *reader)
{
    result_add_schema(result, cell(reader, 0), cell(reader, 1), cell(reader, 2), cell(reader, 3), cell(reader, 4))
        ->differs = number(reader, 5);
}

static void read_remark(TableResult *result, RecordReader *reader)
{
    g_ptr_array_add(strcmp(cell(reader, 0), "finding") == 0 ? result->findings : result->notes,
                    g_strdup(cell(reader, 1)));
}

static void read_breakdown(TableResult *result, RecordReader *reader)
{
    counts_add(strcmp(cell(reader, 0), "shard") == 0 ? result->shard_rows : result->column_rows, cell(reader, 1),
               number(reader, 2));
}

#define OF_CHECK " WHERE check_id = ? ORDER BY ordinal"

static const struct {
    const char *sql;
    void (*read)(TableResult *result, RecordReader *reader);
} parts[] = {
    {check_sql, read_check},
    {"SELECT name, source_value, target_value, group_key, holds_row_value FROM metrics" OF_CHECK, read_metric},
    {"SELECT row_ordinal, kind, in_flight, shard, row_key, column_name, source_value, target_value"
     " FROM differences" OF_CHECK,
     read_difference},
    {"SELECT code, COALESCE(evidence, ''), COALESCE(next_step, '') FROM causes" OF_CHECK, read_cause},
    {"SELECT aspect, column_name, source_value, target_value, COALESCE(message, ''), differs"
     " FROM schema_findings" OF_CHECK,
     read_schema},
    {"SELECT kind, message FROM remarks" OF_CHECK, read_remark},
    {"SELECT kind, name, row_count FROM breakdowns" OF_CHECK, read_breakdown},
};

TableResult *results_load(Store *store, int64_t check_id, GError **error)
{
    g_autoptr(TableResult) result = result_new(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autoptr(Rows) rows = store_query(store, parts[i].sql, ARGS(arg_int(check_id)), error);
        if (!rows)
            return NULL;
        if (parts[i].read == read_check && rows->count == 0) {
            error_set(error, ERROR_USAGE, "the history has no check %" PRId64, check_id);
            return NULL;
        }
        for (size_t row = 0; row < rows->count; row++)
            parts[i].read(result, &(RecordReader){.rows = rows, .row = row});
    }
    return g_steal_pointer(&result);
}

/* The checks whose ids are the first column. */
static GPtrArray *load_each(Store *store, const Rows *ids, GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    for (size_t i = 0; i < ids->count; i++) {
        TableResult *result = results_load(store, rows_int(ids, i, 0), error);
        if (!result)
            return NULL;
        g_ptr_array_add(results, result);
    }
    g_ptr_array_sort(results, result_compare_worst_first);
    return g_steal_pointer(&results);
}

GPtrArray *results_load_run(Store *store, const char *run_id, GError **error)
{
    g_autoptr(Rows) ids =
        store_query(store, "SELECT MAX(id) FROM checks WHERE run_id = ? GROUP BY table_id, partition_id",
                    ARGS(arg_text(run_id)), error);
    return ids ? load_each(store, ids, error) : NULL;
}

GPtrArray *results_load_dates(Store *store, DateRange range, int64_t limit, GError **error)
{
    char first[PARTITION_LABEL_SIZE];
    char last[PARTITION_LABEL_SIZE];
    dates_label_bounds(range, first, last);
    g_autofree char *first_day = partition_format(range.first, "%F");
    g_autofree char *last_day = partition_format(range.last, "%F");
    g_autoptr(Rows) ids = store_query(
        store,
        "SELECT check_id FROM partitions WHERE day BETWEEN ? AND ? AND partition_id BETWEEN ? AND ?"
        " AND check_id IS NOT NULL LIMIT ?",
        ARGS(arg_text(first_day), arg_text(last_day), arg_text(first), arg_text(last), arg_int(limit + 1)), error);
    if (!ids)
        return NULL;
    if ((int64_t)ids->count > limit) {
        error_set(error, ERROR_USAGE, "--date: a report holds at most %" PRId64 " partitions; name fewer days", limit);
        return NULL;
    }
    return load_each(store, ids, error);
}
