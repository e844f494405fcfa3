#include "service/reports/signoff/scope.h"

#include "alerting/quality.h"
#include "checks/model/result_spool.h"
#include "service/reports/formatting.h"
#include "service/reports/signoff/option_scope.h"

enum { MAX_UNFOLDED_NAMES = 12 };

static bool read_rows(const TableResult *result)
{
    return result->status <= STATUS_DIFFER && result->method && strcmp(result->method, "schema") != 0;
}

static bool against_signal(const TableResult *result)
{
    return read_rows(result) && strcmp(result->method, "signal") == 0;
}

static bool against_record(const TableResult *result)
{
    return read_rows(result) && strcmp(result->method, "history") == 0;
}

static bool read_source(const TableResult *result)
{
    return read_rows(result) && !against_signal(result) && !against_record(result) && !result_is_rules_only(result);
}

static bool at_l3(const TableResult *result)
{
    return read_source(result) && result->level == LEVEL_L3 && strcmp(result->method, "count") != 0;
}

static bool at_l2(const TableResult *result)
{
    return read_source(result) && result->level == LEVEL_L2 && strcmp(result->method, "count") != 0;
}

static bool only_counted(const TableResult *result)
{
    return read_source(result) && !at_l3(result) && !at_l2(result);
}

static bool only_schema(const TableResult *result)
{
    return result->status <= STATUS_DIFFER && !read_rows(result);
}

static bool failed(const TableResult *result)
{
    return result->status == STATUS_ERROR;
}

static bool waiting(const TableResult *result)
{
    return result->status == STATUS_WAITING;
}

static bool lacks_columns(const TableResult *result)
{
    return at_l3(result) && result->uncovered->len > 0;
}

static bool sampled(const TableResult *result)
{
    return result->sampled < 1;
}

static bool has_rows_in_flight(const TableResult *result)
{
    return result->rows.in_flight > 0;
}

static bool has_waivers(const TableResult *result)
{
    return result->waivers->len > 0;
}

static bool ran_rules(const TableResult *result)
{
    return result->rules->len > rule_results_count(result->rules, RULE_WAITING);
}

static bool has_waiting_rules(const TableResult *result)
{
    return rule_results_count(result->rules, RULE_WAITING) > 0;
}

static bool has_notes(const TableResult *result)
{
    return result->status <= STATUS_DIFFER && result->notes->len > 0;
}

static bool filtered(const TableResult *result)
{
    return read_rows(result) && (result->filter[SOURCE] || result->filter[TARGET]);
}

static bool is_target_only_column(const SchemaFinding *finding)
{
    return g_str_equal(finding->aspect, "column") && finding->value[SOURCE] == NULL && finding->column != NULL;
}

static bool has_target_only_columns(const TableResult *result)
{
    for (guint i = 0; i < result->schema->len; i++)
        if (is_target_only_column(result->schema->pdata[i]))
            return true;
    return false;
}

static bool is_schema_note(const SchemaFinding *finding)
{
    return !finding->differs && !is_target_only_column(finding);
}

static bool has_schema_notes(const TableResult *result)
{
    for (guint i = 0; i < result->schema->len; i++)
        if (is_schema_note(result->schema->pdata[i]))
            return true;
    return false;
}

static json_t *name_with(const TableResult *result, const GString *columns)
{
    return json_pack("{so}", "name", json_sprintf("%s (%s)", result->table, columns->str));
}

static json_t *name_uncovered_columns(const TableResult *result)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (guint i = 0; i < result->uncovered->len; i++)
        append_item(columns, ", ", "%s", (const char *)result->uncovered->pdata[i]);
    return name_with(result, columns);
}

static json_t *name_target_only_columns(const TableResult *result)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (guint i = 0; i < result->schema->len; i++) {
        const SchemaFinding *finding = result->schema->pdata[i];
        if (is_target_only_column(finding))
            append_item(columns, ", ", "%s", finding->column);
    }
    return name_with(result, columns);
}

static json_t *name_with_schema_notes(const TableResult *result)
{
    json_t *notes = json_array();
    for (guint i = 0; i < result->schema->len; i++) {
        const SchemaFinding *finding = result->schema->pdata[i];
        if (is_schema_note(finding))
            json_array_append_new(notes, json_string(finding->message));
    }
    return json_pack("{ss so}", "name", result->table, "notes", notes);
}

static json_t *name_with_notes(const TableResult *result)
{
    return json_pack("{ss so}", "name", result->table, "notes", strings_json(result->notes));
}

/* A run's partition is what it was asked to check, so leaving out the other days is no gap. */
typedef enum { ALL_TABLES, DATED_TABLES, OTHER_TABLES } AspectReach;

static const struct {
    bool (*applies)(const TableResult *result);
    AspectReach reach;
    const char *covered;
    const char *gap;
    json_t *(*describe)(const TableResult *result); /* NULL: the table's name alone */
} aspects[] = {
    {.applies = failed, .gap = "could not be checked"},
    {.applies = waiting, .gap = "had no finished sync to check"},
    {.applies = at_l3, .covered = "compared row by row, value by value (L3)"},
    {.applies = lacks_columns, .gap = "with columns left out", .describe = name_uncovered_columns},
    {.applies = at_l2,
     .covered = "compared by keys and totals (L2)",
     .gap = "at L2, where other values are not compared"},
    {.applies = only_counted, .covered = "compared by row count", .gap = "only counted, with no value compared"},
    {.applies = against_signal,
     .covered = "compared with the count that the sync stated",
     .gap = "not compared with the source"},
    {.applies = against_record, .covered = "compared with the record of the snapshot's own day"},
    {.applies = only_schema, .covered = "compared by definition", .gap = "with no row read"},
    {.applies = ran_rules, .covered = "tested against rules"},
    {.applies = result_is_rules_only, .gap = "with no source to compare with"},
    {.applies = has_waiting_rules, .gap = "with a rule that waits for another table's sync"},
    {.applies = sampled, .gap = "read only in part"},
    {.applies = filtered, .reach = DATED_TABLES, .covered = "read in the rows of the partition that was checked"},
    {.applies = filtered, .reach = OTHER_TABLES, .gap = "read only in the rows of a partition, a filter or a query"},
    {.applies = has_target_only_columns,
     .gap = "with columns that only the target has",
     .describe = name_target_only_columns},
    {.applies = has_schema_notes,
     .gap = "whose definitions differ in ways that are not graded",
     .describe = name_with_schema_notes},
    {.applies = has_rows_in_flight, .gap = "with rows in flight, which are not graded"},
    {.applies = has_waivers, .gap = "with waived differences, which are not graded"},
    {.applies = has_notes, .gap = "with notes on what was skipped or tolerated", .describe = name_with_notes},
};

static json_t *name_alone(const char *name)
{
    return json_pack("{ss}", "name", name);
}

/* For each aspect, an array of the tables that it applies to. A table with several partitions is named once. */
static json_t *names_by_aspect(const Report *report)
{
    const GPtrArray *results = report->results;
    json_t *names = json_array();
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (size_t aspect = 0; aspect < G_N_ELEMENTS(aspects); aspect++) {
        json_array_append_new(names, json_array());
        g_ptr_array_add(seen, g_hash_table_new(g_str_hash, g_str_equal));
    }
    for (guint i = 0; i < results->len; i++) {
        const TableResult *summary = results->pdata[i];
        g_autoptr(TableResult) result = result_copy(summary);
        const AspectReach reach =
            report->dated && g_hash_table_contains(report->dated, result->table) ? DATED_TABLES : OTHER_TABLES;
        for (size_t aspect = 0; aspect < G_N_ELEMENTS(aspects); aspect++)
            if ((aspects[aspect].reach == ALL_TABLES || aspects[aspect].reach == reach) &&
                aspects[aspect].applies(result) && g_hash_table_add(seen->pdata[aspect], summary->table))
                json_array_append_new(json_array_get(names, aspect), aspects[aspect].describe
                                                                         ? aspects[aspect].describe(result)
                                                                         : name_alone(result->table));
    }
    return names;
}

static bool is_long(const json_t *names)
{
    size_t length = json_array_size(names);
    for (size_t i = 0; i < json_array_size(names); i++)
        length += 2 * json_array_size(json_object_get(json_array_get(names, i), "notes"));
    return length > MAX_UNFOLDED_NAMES;
}

static void add_line(json_t *lines, const char *text, json_t *names)
{
    const size_t count = json_array_size(names);
    if (text && count)
        json_array_append_new(lines, json_pack("{ss ss sO sb}", "count", count_with_noun((int64_t)count, "table").text,
                                               "text", text, "names", names, "folded", is_long(names)));
}

static void add_absent(const GPtrArray *absent, json_t *gaps)
{
    g_autoptr(json_t) names = json_array();
    for (guint i = 0; i < absent->len; i++)
        json_array_append_new(names, name_alone(absent->pdata[i]));
    add_line(gaps, "of the config with no check in this report", names);
}

static json_t *notes_values(const GPtrArray *notes)
{
    json_t *shown = json_array();
    json_t *folded = json_array();
    for (guint i = 0; notes && i < notes->len; i++) {
        g_autofree char *note = g_utf8_make_valid(notes->pdata[i], -1);
        json_array_append_new(i < MAX_UNFOLDED_NAMES ? shown : folded, json_string(note));
    }
    return json_pack("{so sI so}", "shown", shown, "more", (json_int_t)json_array_size(folded), "folded", folded);
}

json_t *scope_values(const Report *report)
{
    json_t *covered = json_array();
    json_t *gaps = json_array();
    if (report->absent)
        add_absent(report->absent, gaps);
    g_autoptr(json_t) names = names_by_aspect(report);
    for (size_t i = 0; i < G_N_ELEMENTS(aspects); i++) {
        add_line(covered, aspects[i].covered, json_array_get(names, i));
        add_line(gaps, aspects[i].gap, json_array_get(names, i));
    }
    json_t *values = report->spec ? option_scope_values(report->spec, report->provenance) : json_object();
    const bool partial = json_array_size(gaps) > 0 || json_array_size(json_object_get(values, "limits")) > 0 ||
                         (report->notes && report->notes->len > 0);
    json_object_update_new(values, json_pack("{so so so sb}", "covered", covered, "gaps", gaps, "notes",
                                             notes_values(report->notes), "partial", partial));
    return values;
}
