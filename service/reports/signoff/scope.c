#include "service/reports/signoff/scope.h"

#include "alerting/quality.h"
#include "checks/model/result_spool.h"
#include "service/reports/formatting.h"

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

static const struct {
    bool (*applies)(const TableResult *result);
    const char *covered;
    const char *gap;
} aspects[] = {
    {failed, NULL, "could not be checked"},
    {waiting, NULL, "had no finished sync to check"},
    {at_l3, "compared row by row, value by value (L3)", NULL},
    {lacks_columns, NULL, "with columns left out"},
    {at_l2, "compared by keys and totals (L2)", "at L2, where other values are not compared"},
    {only_counted, "compared by row count", "only counted, with no value compared"},
    {against_signal, "compared with the count that the sync stated", "not compared with the source"},
    {against_record, "compared with the record of the snapshot's own day", NULL},
    {only_schema, "compared by definition", "with no row read"},
    {ran_rules, "tested against rules", NULL},
    {result_is_rules_only, NULL, "with no source to compare with"},
    {has_waiting_rules, NULL, "with a rule that waits for another table's sync"},
    {sampled, NULL, "read only in part"},
    {has_rows_in_flight, NULL, "with rows in flight, which are not graded"},
    {has_waivers, NULL, "with waived differences, which are not graded"},
    {has_notes, NULL, "with notes on what was skipped or tolerated"},
};

static json_t *name_of(const TableResult *result, bool with_columns)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (guint i = 0; with_columns && i < result->uncovered->len; i++)
        append_item(columns, ", ", "%s", (const char *)result->uncovered->pdata[i]);
    return json_sprintf(columns->len ? "%s (%s)" : "%s%s", result->table, columns->str);
}

/* For each aspect, an array of the tables that it applies to. A table with several partitions is named once. */
static json_t *names_by_aspect(const GPtrArray *results)
{
    json_t *names = json_array();
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (size_t aspect = 0; aspect < G_N_ELEMENTS(aspects); aspect++) {
        json_array_append_new(names, json_array());
        g_ptr_array_add(seen, g_hash_table_new(g_str_hash, g_str_equal));
    }
    for (guint i = 0; i < results->len; i++) {
        const TableResult *summary = results->pdata[i];
        g_autoptr(TableResult) result = result_copy(summary);
        for (size_t aspect = 0; aspect < G_N_ELEMENTS(aspects); aspect++)
            if (aspects[aspect].applies(result) && g_hash_table_add(seen->pdata[aspect], summary->table))
                json_array_append_new(json_array_get(names, aspect),
                                      name_of(result, aspects[aspect].applies == lacks_columns));
    }
    return names;
}

static void add_line(json_t *lines, const char *text, json_t *names)
{
    enum { MAX_UNFOLDED_NAMES = 12 };
    size_t count = json_array_size(names);
    if (text && count)
        json_array_append_new(lines, json_pack("{ss ss sO sb}", "count", count_with_noun((int64_t)count, "table").text,
                                               "text", text, "names", names, "folded", count > MAX_UNFOLDED_NAMES));
}

json_t *scope_values(const Report *report)
{
    json_t *covered = json_array();
    json_t *gaps = json_array();
    g_autoptr(json_t) absent = strings_json(report->absent);
    add_line(gaps, "of the config with no check in this report", absent);
    g_autoptr(json_t) names = names_by_aspect(report->results);
    for (size_t i = 0; i < G_N_ELEMENTS(aspects); i++) {
        add_line(covered, aspects[i].covered, json_array_get(names, i));
        add_line(gaps, aspects[i].gap, json_array_get(names, i));
    }
    for (guint i = 0; report->notes && i < report->notes->len; i++) {
        g_autofree char *note = g_utf8_make_valid(report->notes->pdata[i], -1);
        json_array_append_new(gaps, json_pack("{ss}", "text", note));
    }
    return json_pack("{so so}", "covered", covered, "gaps", gaps);
}
