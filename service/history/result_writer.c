#include "service/history/result_writer.h"

#include "checks/model/result_json.h"
#include "service/history/rule_records.h"
#include "service/history/tolerant_write.h"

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

static bool save_check(TolerantWriter *writer, const TableResult *result, const CheckContext *context, int64_t *id,
                       GError **error)
{
    g_autofree char *day = g_strndup(result->partition, strlen("2026-12-24"));
    g_autofree char *keys = names_text(result->key_columns);
    g_autofree char *covered = names_text(result->covered);
    g_autofree char *uncovered = names_text(result->uncovered);
    g_autofree char *ignored = names_text(result->ignored);
    g_autofree char *statements = fields_text(result->statements);
    const RowCounts *counts = &result->rows;
    const bool breaks_rules = rule_results_count(result->rules, RULE_BROKEN) > 0;
    // clang-format off
    g_autoptr(Rows) rows = tolerant_query(writer,
        "INSERT INTO checks (run_id, table_id, partition_id, day, kind, sync_id, status, severity, error,"
        " level, configured_level, level_reason, owner, method,"
        " source_rows, target_rows, missing_rows, extra_rows, changed_rows, in_flight_rows, examined_rows,"
        " lower_bounds, sampled, resumed, usual_rows, differs_since,"
        " source_relation, target_relation, source_filter, target_filter,"
        " key_columns, covered_columns, uncovered_columns, ignored_columns,"
        " as_of, started_at, seconds, source_seconds, target_seconds, severity_before_rules,"
        " waived_rows, waived_measures, waiver_count, settings_digest, statements)"
        " VALUES (?,?,?,?,?,?,?,?,?, ?,?,?,?,?, ?,?,?,?,?,?,?, ?,?,?,?,?, ?,?,?,?, ?,?,?,?, ?,?,?,?,?,?,"
        " ?,?,?,?,?) RETURNING id",
        ARGS(arg_text(context->run_id), arg_text(result->table), arg_text(result->partition), arg_text(day),
             arg_text(check_kind_name(context->kind)), arg_text(context->sync_id),
             arg_text(status_name(result->status)), arg_text(severity_name(result->severity)),
             arg_optional(result->error),
             arg_text(level_name(result->level)), arg_text(level_name(result->configured_level)),
             arg_optional(context->level_reason), arg_optional(result->owner), arg_text(result->method),
             arg_count(counts->side[SOURCE]), arg_count(counts->side[TARGET]), arg_count(counts->kind[ROW_MISSING]),
             arg_count(counts->kind[ROW_EXTRA]), arg_count(counts->kind[ROW_CHANGED]), arg_count(counts->in_flight),
             arg_count(result->examined_rows),
             arg_int(result->lower_bounds), arg_real(result->sampled), arg_int(result->resumed),
             arg_count(context->usual_rows), arg_text(result->differs_since),
             arg_optional(result->relation[SOURCE]), arg_optional(result->relation[TARGET]),
             arg_optional(result->filter[SOURCE]), arg_optional(result->filter[TARGET]),
             arg_optional(keys), arg_optional(covered), arg_optional(uncovered), arg_optional(ignored),
             arg_time(result->as_of), arg_time(result->started_at), arg_seconds(result->elapsed),
             arg_seconds(result->reading[SOURCE]), arg_seconds(result->reading[TARGET]),
             arg_text(breaks_rules ? severity_name(result->severity_before_rules) : NULL),
             arg_count(counts->waived), arg_int(counts->waived_measures), arg_int(result->waivers->len),
             arg_text(context->settings_digest), arg_optional(statements)),
        error);
    // clang-format on
    if (rows)
        *id = rows_int(rows, 0, 0);
    return rows != NULL;
}

static bool save_metrics(TolerantWriter *writer, int64_t id, const GPtrArray *metrics, GError **error)
{
    for (guint i = 0; i < metrics->len; i++) {
        const Metric *metric = metrics->pdata[i];
        g_autofree char *group = fields_text(metric->group);
        if (!tolerant_insert(writer,
                             "metrics (check_id, ordinal, name, group_key, source_value, target_value,"
                             " holds_row_value)",
                             ARGS(arg_int(id), arg_int(i), arg_text(metric->name), arg_text(group),
                                  arg_text(metric->value[SOURCE]), arg_text(metric->value[TARGET]),
                                  arg_int(metric->holds_row_value)),
                             error))
            return false;
    }
    return true;
}

static bool save_differences(TolerantWriter *writer, int64_t id, const DifferenceList *differences, GError **error)
{
    static const ColumnDifference no_column = {0};
    int64_t ordinal = 0;
    g_auto(DifferenceReader) reader = difference_reader(differences);
    for (guint row = 0; row < reader.count; row++) {
        const Difference *difference = difference_reader_next(&reader);
        g_autofree char *key = fields_text(difference->key);
        guint columns = difference->columns ? difference->columns->len : 0;
        for (guint i = 0; i < MAX(columns, 1); i++) {
            const ColumnDifference *column = columns ? difference->columns->pdata[i] : &no_column;
            if (!tolerant_insert(writer,
                                 "differences (check_id, ordinal, row_ordinal, kind, in_flight, waived, shard, row_key,"
                                 " column_name, source_value, target_value)",
                                 ARGS(arg_int(id), arg_int(ordinal++), arg_int(row),
                                      arg_text(difference_kind_name(difference->kind)), arg_int(difference->in_flight),
                                      arg_int(difference->waived), arg_optional(difference->shard), arg_optional(key),
                                      arg_optional(column->name), arg_optional(column->value[SOURCE]),
                                      arg_optional(column->value[TARGET])),
                                 error))
                return false;
        }
    }
    return true;
}

static bool save_causes(TolerantWriter *writer, int64_t id, const GPtrArray *causes, GError **error)
{
    for (guint i = 0; i < causes->len; i++) {
        const Cause *cause = causes->pdata[i];
        if (!tolerant_insert(writer, "causes (check_id, ordinal, code, evidence, next_step)",
                             ARGS(arg_int(id), arg_int(i), arg_text(cause->code), arg_optional(cause->evidence),
                                  arg_optional(cause->next)),
                             error))
            return false;
    }
    return true;
}

static bool save_schema(TolerantWriter *writer, int64_t id, const GPtrArray *findings, GError **error)
{
    for (guint i = 0; i < findings->len; i++) {
        const SchemaFinding *finding = findings->pdata[i];
        if (!tolerant_insert(writer,
                             "schema_findings (check_id, ordinal, aspect, column_name, source_value,"
                             " target_value, message, differs)",
                             ARGS(arg_int(id), arg_int(i), arg_text(finding->aspect), arg_optional(finding->column),
                                  arg_optional(finding->value[SOURCE]), arg_optional(finding->value[TARGET]),
                                  arg_optional(finding->message), arg_int(finding->differs)),
                             error))
            return false;
    }
    return true;
}

static bool save_waivers(TolerantWriter *writer, int64_t id, const GPtrArray *waivers, GError **error)
{
    for (guint i = 0; i < waivers->len; i++)
        if (!tolerant_insert(writer, "check_waivers (check_id, waiver_id)",
                             ARGS(arg_int(id), arg_int(((const Waiver *)waivers->pdata[i])->id)), error))
            return false;
    return true;
}

static bool save_remarks(TolerantWriter *writer, int64_t id, const char *kind, const GPtrArray *messages, guint first,
                         GError **error)
{
    for (guint i = first; i < messages->len; i++)
        if (!tolerant_insert(writer, "remarks (check_id, kind, ordinal, message)",
                             ARGS(arg_int(id), arg_text(kind), arg_int(i), arg_text(messages->pdata[i])), error))
            return false;
    return true;
}

static bool save_breakdown(TolerantWriter *writer, int64_t id, const char *kind, const GPtrArray *counts,
                           GError **error)
{
    for (guint i = 0; i < counts->len; i++) {
        const NamedCount *count = counts->pdata[i];
        if (!tolerant_insert(writer, "breakdowns (check_id, kind, ordinal, name, row_count)",
                             ARGS(arg_int(id), arg_text(kind), arg_int(i), arg_text(count->name), arg_int(count->rows)),
                             error))
            return false;
    }
    return true;
}

typedef struct {
    TableResult *result;
    const CheckContext *context;
    int64_t id;
    guint saved_notes;
} ResultWrite;

static bool save_all(TolerantWriter *writer, void *context, GError **error)
{
    ResultWrite *write = context;
    const TableResult *result = write->result;
    if (!save_check(writer, result, write->context, &write->id, error))
        return false;
    if (!save_metrics(writer, write->id, result->metrics, error))
        return false;
    if (!save_differences(writer, write->id, result->difference_list, error))
        return false;
    if (!save_causes(writer, write->id, result->causes, error))
        return false;
    if (!save_schema(writer, write->id, result->schema, error))
        return false;
    if (!rule_records_save(writer, write->id, result->rules, error))
        return false;
    if (!save_waivers(writer, write->id, result->waivers, error))
        return false;
    if (!save_remarks(writer, write->id, "finding", result->findings, 0, error))
        return false;
    if (!save_remarks(writer, write->id, "note", result->notes, 0, error))
        return false;
    if (!save_breakdown(writer, write->id, "column", result->column_rows, error))
        return false;
    return save_breakdown(writer, write->id, "shard", result->shard_rows, error);
}

static bool save_later_notes(TolerantWriter *writer, void *context, GError **error)
{
    const ResultWrite *write = context;
    return save_remarks(writer, write->id, "note", write->result->notes, write->saved_notes, error);
}

bool results_save(Store *store, TableResult *result, const CheckContext *context, int64_t *check_id, GError **error)
{
    ResultWrite write = {.result = result, .context = context, .saved_notes = result->notes->len};
    const uint64_t coded_before = store_coded_texts(store);
    guint refused = 0;
    if (!tolerant_write(store, save_all, &write, &refused, error))
        return false;
    *check_id = write.id;
    if (store_coded_texts(store) > coded_before)
        result_note(
            result,
            "the history cannot store some of this check's text, and holds codes such as <<U+0141>> in its place");
    /* The server's message is left out, since it may quote the value. */
    if (refused > 0)
        result_note(
            result,
            "the history refused a value in %u of this check's lines, and has the rest; its server's log may say why",
            refused);
    if (result->notes->len == write.saved_notes)
        return true;
    return tolerant_write(store, save_later_notes, &write, &refused, error);
}
