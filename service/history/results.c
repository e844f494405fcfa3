#include "service/history/results.h"

#include "checks/model/result_spool.h"
#include "service/history/difference_pages.h"
#include "service/history/record_reader.h"
#include "service/history/rule_records.h"
#include "service/history/waivers.h"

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
    " key_columns, covered_columns, uncovered_columns, ignored_columns, seconds, sampled, as_of, started_at,"
    " severity_before_rules FROM checks WHERE id = ?";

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
    result->severity_before_rules = row_next_severity(reader);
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

void results_add_metrics(TableResult *result, const Rows *rows)
{
    for (size_t row = 0; row < rows->count; row++)
        read_metric(result, &(RecordReader){.rows = rows, .row = row});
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

static void read_waiver(TableResult *result, RecordReader *reader)
{
    g_ptr_array_add(result->waivers, waiver_from_row(reader));
}

#define OF_CHECK " WHERE check_id = ? ORDER BY ordinal"

static const struct {
    const char *sql;
    void (*read)(TableResult *result, RecordReader *reader);
} parts[] = {
    {check_sql, read_check},
    {"SELECT code, COALESCE(evidence, ''), COALESCE(next_step, '') FROM causes" OF_CHECK, read_cause},
    {"SELECT aspect, column_name, source_value, target_value, COALESCE(message, ''), differs"
     " FROM schema_findings" OF_CHECK,
     read_schema},
    {"SELECT kind, message FROM remarks" OF_CHECK, read_remark},
    {"SELECT kind, name, row_count FROM breakdowns" OF_CHECK, read_breakdown},
    {rule_records_sql, rule_records_read},
    {waivers_of_check_sql, read_waiver},
};

/* A whole result's answers are those of `parts`, and then these. */
enum { AT_METRICS = G_N_ELEMENTS(parts), AT_DIFFERENCES, RESULT_ANSWERS };

static void ask_outline(GArray *statements, int64_t check_id)
{
    for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
        statements_add(statements, parts[part].sql, ARGS(arg_int(check_id)));
}

/* `rows` holds the Rows of each of `parts`. */
static TableResult *read_outline(Rows *const *rows, int64_t check_id, GError **error)
{
    if (rows[0]->count == 0) {
        error_set(error, ERROR_USAGE, "the history has no check %" PRId64, check_id);
        return NULL;
    }
    TableResult *result = result_new(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        for (size_t row = 0; row < rows[i]->count; row++)
            parts[i].read(result, &(RecordReader){.rows = rows[i], .row = row});
    return result;
}

TableResult *results_load_outline(Store *store, int64_t check_id, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    ask_outline(statements, check_id);
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    return answers ? read_outline((Rows *const *)answers->pdata, check_id, error) : NULL;
}

TableResult *results_load_totals(Store *store, int64_t check_id, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    ask_outline(statements, check_id);
    statements_add(statements,
                   "SELECT " METRIC_COLUMNS " FROM metrics WHERE check_id = ? AND holds_row_value = 0 ORDER BY ordinal",
                   ARGS(arg_int(check_id)));
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    TableResult *result = answers ? read_outline((Rows *const *)answers->pdata, check_id, error) : NULL;
    if (result)
        results_add_metrics(result, answers->pdata[AT_METRICS]);
    return result;
}

/* Adds the checks to `results`, in one round trip unless one has very many differences. */
static bool load_batch(Store *store, const int64_t *ids, size_t count, GPtrArray *results, GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    for (size_t i = 0; i < count; i++) {
        ask_outline(statements, ids[i]);
        statements_add(statements, "SELECT " METRIC_COLUMNS " FROM metrics" OF_CHECK, ARGS(arg_int(ids[i])));
        difference_pages_ask(statements, ids[i]);
    }
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return false;
    for (size_t i = 0; i < count; i++) {
        Rows *const *rows = (Rows *const *)answers->pdata + i * RESULT_ANSWERS;
        g_autoptr(TableResult) result = read_outline(rows, ids[i], error);
        if (!result)
            return false;
        results_add_metrics(result, rows[AT_METRICS]);
        if (!difference_pages_load(store, ids[i], rows[AT_DIFFERENCES], result->difference_list, error))
            return false;
        g_ptr_array_add(results, g_steal_pointer(&result));
    }
    return true;
}

TableResult *results_load(Store *store, int64_t check_id, GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    return load_batch(store, &check_id, 1, results, error) ? results->pdata[0] : NULL;
}

/* A batch's rows are held beside its results, so it ends at so many checks, or once it has so many lines. */
enum { BATCH_CHECKS = 200, BATCH_LINES = 10000 };

#define METRIC_LINES "(SELECT MAX(ordinal) + 1 FROM metrics WHERE check_id = c.id)"

/* Each row of `checks` is an id, its DIFFERENCE_LINES and its METRIC_LINES. */
static GPtrArray *load_each(Store *store, const Rows *checks, GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    for (size_t row = 0; row < checks->count;) {
        int64_t ids[BATCH_CHECKS];
        size_t count = 0;
        for (int64_t lines = 0; row < checks->count && count < BATCH_CHECKS && lines < BATCH_LINES; row++) {
            ids[count++] = rows_int(checks, row, 0);
            lines += rows_int(checks, row, 1) + rows_int(checks, row, 2);
        }
        if (!load_batch(store, ids, count, results, error))
            return NULL;
        for (size_t i = results->len - count; i < results->len; i++)
            result_spool(results->pdata[i]);
    }
    g_ptr_array_sort(results, result_compare_worst_first);
    return g_steal_pointer(&results);
}

GPtrArray *results_load_run(Store *store, const char *run_id, GError **error)
{
    g_autoptr(Rows) ids =
        store_query(store,
                    "SELECT c.id, " DIFFERENCE_LINES ", " METRIC_LINES " FROM"
                    " (SELECT MAX(id) AS id FROM checks WHERE run_id = ? GROUP BY table_id, partition_id) AS c",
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
        "SELECT c.id, " DIFFERENCE_LINES ", " METRIC_LINES " FROM (SELECT check_id AS id FROM partitions"
        " WHERE day BETWEEN ? AND ? AND partition_id BETWEEN ? AND ? AND check_id IS NOT NULL LIMIT ?) AS c",
        ARGS(arg_text(first_day), arg_text(last_day), arg_text(first), arg_text(last), arg_int(limit + 1)), error);
    if (!ids)
        return NULL;
    if ((int64_t)ids->count > limit) {
        error_set(error, ERROR_USAGE, "--date: a report holds at most %" PRId64 " partitions; name fewer days", limit);
        return NULL;
    }
    return load_each(store, ids, error);
}
