#include "service/history/results.h"

#include "checks/model/result_json.h"

#include <inttypes.h>
#include <math.h>

/* Reads one row's cells in the order of its SELECT. */
typedef struct {
    const Rows *rows;
    size_t row;
    size_t column;
} Cursor;

static const char *next_text(Cursor *cursor)
{
    return rows_text(cursor->rows, cursor->row, cursor->column++);
}

static const char *next_word(Cursor *cursor)
{
    const char *text = next_text(cursor);
    return text ? text : "";
}

static int64_t next_count(Cursor *cursor)
{
    return rows_count(cursor->rows, cursor->row, cursor->column++);
}

static void next_copy(Cursor *cursor, char **field)
{
    g_free(*field);
    *field = g_strdup(next_text(cursor));
}

static GTimeSpan next_span(Cursor *cursor)
{
    return llround(rows_real(cursor->rows, cursor->row, cursor->column++) * G_TIME_SPAN_SECOND);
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
    "SELECT table_id, partition_id, owner, method, error, differs_since, source_relation, source_filter, source_rows,"
    " source_seconds, target_relation, target_filter, target_rows, target_seconds, status, severity, level,"
    " configured_level, missing_rows, extra_rows, changed_rows, in_flight_rows, examined_rows, lower_bounds, resumed,"
    " key_columns, covered_columns, uncovered_columns, ignored_columns, seconds, sampled, as_of, started_at"
    " FROM checks WHERE id = ?";

static void read_check(TableResult *result, Cursor *cursor)
{
    char **texts[] = {&result->table,  &result->partition, &result->owner,
                      &result->method, &result->error,     &result->differs_since};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        next_copy(cursor, texts[i]);
    for (Side side = SOURCE; side < SIDES; side++) {
        next_copy(cursor, &result->relation[side]);
        next_copy(cursor, &result->filter[side]);
        result->rows.side[side] = next_count(cursor);
        result->reading[side] = next_span(cursor);
    }
    status_parse(next_word(cursor), &result->status);
    severity_parse(next_word(cursor), &result->severity);
    level_parse(next_word(cursor), &result->level);
    result->configured_level = result->level;
    level_parse(next_word(cursor), &result->configured_level);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        result->rows.kind[kind] = next_count(cursor);
    result->rows.in_flight = next_count(cursor);
    result->examined_rows = next_count(cursor);
    result->lower_bounds = next_count(cursor) > 0;
    result->resumed = next_count(cursor) > 0;
    results_parse_names(next_text(cursor), result->key_columns);
    results_parse_names(next_text(cursor), result->covered);
    results_parse_names(next_text(cursor), result->uncovered);
    results_parse_names(next_text(cursor), result->ignored);
    result->elapsed = next_span(cursor);
    result->sampled = rows_real(cursor->rows, cursor->row, cursor->column++);
    result->as_of = rows_time(cursor->rows, cursor->row, cursor->column++);
    result->started_at = rows_time(cursor->rows, cursor->row, cursor->column++);
}

static const char *cell(const Cursor *cursor, size_t column)
{
    return rows_text(cursor->rows, cursor->row, column);
}

static int64_t number(const Cursor *cursor, size_t column)
{
    return rows_int(cursor->rows, cursor->row, column);
}

static void read_metric(TableResult *result, Cursor *cursor)
{
    Metric *metric = result_add_metric(result, cell(cursor, 0), cell(cursor, 1), cell(cursor, 2));
    metric->group = parse_fields(cell(cursor, 3));
    metric->holds_row_value = number(cursor, 4);
}

static void read_difference(TableResult *result, Cursor *cursor)
{
    if (cursor->row == 0 || number(cursor, 0) != rows_int(cursor->rows, cursor->row - 1, 0)) {
        DifferenceKind kind = ROW_CHANGED;
        difference_kind_parse(cell(cursor, 1), &kind);
        Difference *difference = result_add_difference(result, kind);
        difference->in_flight = number(cursor, 2);
        difference->shard = g_strdup(cell(cursor, 3));
        difference->key = parse_fields(cell(cursor, 4));
    }
    if (cell(cursor, 5))
        difference_add_column(result->differences->pdata[result->differences->len - 1], cell(cursor, 5),
                              cell(cursor, 6), cell(cursor, 7));
}

static void read_cause(TableResult *result, Cursor *cursor)
{
    result_add_cause(result, cell(cursor, 0), cell(cursor, 1), cell(cursor, 2));
}

static void read_schema(TableResult *result, Cursor *cursor)
{
    result_add_schema(result, cell(cursor, 0), cell(cursor, 1), cell(cursor, 2), cell(cursor, 3), cell(cursor, 4))
        ->differs = number(cursor, 5);
}

static void read_remark(TableResult *result, Cursor *cursor)
{
    g_ptr_array_add(strcmp(cell(cursor, 0), "finding") == 0 ? result->findings : result->notes,
                    g_strdup(cell(cursor, 1)));
}

static void read_breakdown(TableResult *result, Cursor *cursor)
{
    counts_add(strcmp(cell(cursor, 0), "shard") == 0 ? result->shard_rows : result->column_rows, cell(cursor, 1),
               number(cursor, 2));
}

#define OF_CHECK " WHERE check_id = ? ORDER BY ordinal"

static const struct {
    const char *sql;
    void (*read)(TableResult *result, Cursor *cursor);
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
            parts[i].read(result, &(Cursor){.rows = rows, .row = row});
    }
    return g_steal_pointer(&result);
}

GPtrArray *results_load_each(Store *store, const Rows *ids, GError **error)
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
    return ids ? results_load_each(store, ids, error) : NULL;
}
