#include "service/console/pages/partition_check.h"

#include "alerting/phrases.h"
#include "alerting/quality.h"
#include "checks/model/coverage.h"
#include "common/format.h"
#include "service/console/http/row_values.h"
#include "service/console/pages/page_values.h"
#include "service/reports/signoff/table_section.h"

#include <inttypes.h>

/* A page of wide rows has fewer of them, so that it holds about so many pairs of values. */
enum { ROWS_PER_PAGE = 50, LINES_PER_PAGE = 400, LONGEST_VALUE = 200 };

static PageRange rows_of_page(const ConsoleRequest *request, DifferenceCount listed)
{
    const int64_t fitting = LINES_PER_PAGE * listed.rows / MAX(listed.lines, 1);
    return page_range(request, (size_t)listed.rows, (size_t)CLAMP(fitting, 1, ROWS_PER_PAGE));
}

TableResult *partition_check_load(const ConsoleRequest *request, const PartitionView *view, GError **error)
{
    const PageRange page = rows_of_page(request, view->shown.listed);
    const ExcerptRange range = {
        .first_row = (int64_t)page.offset, .rows = (int64_t)page.count, .groups = MAX_SHOWN_GROUPS};
    return row_values_load_excerpt(request, view->table, &view->shown, range, error);
}

/* Its links lead to the rows, and name the check, so that a newer one cannot slip in between two pages. */
static json_t *rows_pager(const ConsoleRequest *request, const PartitionView *view)
{
    const PageRange range = rows_of_page(request, view->shown.listed);
    json_t *pager = page_pager(request, range);
    const size_t page = range.offset / range.size + 1;
    for (int step = -1; step <= 1; step += 2) {
        const char *name = step < 0 ? "previous" : "next";
        if (json_is_string(json_object_get(pager, name)))
            json_object_set_new(
                pager, name,
                json_sprintf("%s?check=%" PRId64 "&page=%zu#rows", view->link, view->shown.id, page + (size_t)step));
    }
    return pager;
}

static void add_rows(json_t *values, const ConsoleRequest *request, const PartitionView *view,
                     const TableResult *result, DifferenceReader *reader)
{
    json_t *rows = json_array();
    for (const Difference *row = NULL; (row = difference_reader_next(reader));)
        json_array_append_new(rows, report_row_values(row, LONGEST_VALUE));
    int64_t differing = MAX(result->rows.waived_measures, 0);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        differing += MAX(result->rows.kind[kind], 0);
    const CheckExtent *extent = &view->shown;
    const bool has_csv = !extent->pruned && (extent->listed.rows || rule_results_count(result->rules, RULE_BROKEN));
    json_object_update_new(
        values, json_pack("{so so sI sI sb sb sb so?}", "differences", rows, "pager", rows_pager(request, view),
                          "listed", (json_int_t)extent->listed.rows, "differing", (json_int_t)differing, "has_rows",
                          differing > 0 || extent->listed.rows > 0, "unlisted", differing > extent->listed.rows,
                          "pruned", extent->pruned, "csv",
                          has_csv ? json_sprintf("%s/rows.csv?check=%" PRId64, view->link, extent->id) : NULL));
}

/* A check from before statements were recorded shows its filters in their place. */
static void add_statements(json_t *values, const TableResult *result)
{
    json_t *statements = json_array();
    for (guint i = 0; i < result->statements->len; i++) {
        const Field *statement = result->statements->pdata[i];
        const char *relation = NULL;
        for (Side side = SOURCE; side < SIDES; side++)
            if (g_str_equal(statement->name, side_name(side)))
                relation = result->relation[side];
        json_array_append_new(statements, json_pack("{ss ss? ss?}", "name", statement->name, "relation", relation,
                                                    "sql", statement->value));
    }
    if (json_array_size(statements) > 0)
        json_object_del(values, "filter");
    json_object_set_new(values, "statements", statements);
}

static json_t *waivers_values(const ConsoleRequest *request, const TableResult *result)
{
    json_t *waivers = json_array();
    for (guint i = 0; i < result->waivers->len; i++) {
        const Waiver *waiver = result->waivers->pdata[i];
        g_autofree char *subject = waiver_subject(waiver);
        json_array_append_new(waivers,
                              json_pack("{ss ss ss so}", "subject", subject, "person", waiver->created_by, "reason",
                                        waiver->reason, "until", page_time(request, waiver->ends_at)));
    }
    return waivers;
}

static json_t *count_text(int64_t count, bool at_least)
{
    return count == COUNT_UNKNOWN ? json_string("–")
                                  : json_sprintf("%s%s", at_least ? "≥ " : "", show_count(count).text);
}

/* JSON's null if nothing was counted. */
static json_t *counts_values(const TableResult *result)
{
    const RowCounts *rows = &result->rows;
    if (rows->side[SOURCE] == COUNT_UNKNOWN && rows->side[TARGET] == COUNT_UNKNOWN)
        return json_null();
    json_t *kinds = json_array();
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        if (rows->kind[kind] != COUNT_UNKNOWN)
            json_array_append_new(kinds, json_pack("{ss so sb}", "name", difference_kind_name(kind), "count",
                                                   count_text(rows->kind[kind], result->lower_bounds), "any",
                                                   rows->kind[kind] > 0));
    return json_pack("{so? so so}", "source",
                     result_is_rules_only(result) ? NULL : count_text(rows->side[SOURCE], false), "target",
                     count_text(rows->side[TARGET], false), "kinds", kinds);
}

static bool has_items(const json_t *values, const char *list)
{
    return json_array_size(json_object_get(values, list)) > 0;
}

static void name_causes(json_t *values, Language language, const TableResult *result)
{
    for (guint i = 0; i < result->causes->len; i++) {
        const Cause *cause = result->causes->pdata[i];
        json_object_set_new(json_array_get(json_object_get(values, "causes"), i), "cause_name",
                            json_string(phrase_cause(language, cause->code)));
    }
}

/* How deep the check went, and what it left out. */
static json_t *coverage_values(const TableResult *result)
{
    static const char *const depths[] = {[LEVEL_L1] = "L1: the rows were only counted",
                                         [LEVEL_L2] = "L2: the keys and sums were compared",
                                         [LEVEL_L3] = "L3: the rows were compared value by value"};
    const Coverage coverage = coverage_of(result);
    if (!coverage.level)
        return json_null();
    const bool compared = !result_is_rules_only(result);
    return json_pack("{ss ss? sb sI ss?}", "depth", compared ? depths[coverage.level] : "only its rules were tested",
                     "configured_level",
                     result->level < result->configured_level ? level_name(result->configured_level) : NULL,
                     "without_source", compared && !coverage.read_source, "uncovered",
                     (json_int_t)(compared && coverage.level == LEVEL_L3 ? result->uncovered->len : 0), "sampled",
                     result->sampled < 1 ? show_share(result->sampled, 1).text : NULL);
}

static bool is_of_earlier_sync(const PartitionView *view)
{
    const TableConfig *table = view->table->table;
    const Signal *sync = &view->standing.state.sync;
    return (!table || table->signal) && sync->status != SIGNAL_NONE && !g_str_equal(sync->sync_id, view->shown.sync_id);
}

json_t *partition_check_values(const ConsoleRequest *request, const PartitionView *view, const TableResult *result)
{
    const CheckExtent *extent = &view->shown;
    const SectionLimits limits = {.rows = G_MAXUINT, .characters = LONGEST_VALUE};
    g_auto(DifferenceReader) rows = {0};
    json_t *values = report_table_values(result, limits, request->config->timezone, &rows);
    add_rows(values, request, view, result, &rows);
    add_statements(values, result);
    name_causes(values, request->language, result);
    const ShownState state =
        shown_state_of_check(extent->kind, result->status, result->severity, result->waivers->len > 0);
    json_object_update_new(
        values, json_pack("{so so so so so sb so sb sb sI}", "number", json_sprintf("%" PRId64, extent->id), "state",
                          shown_state_json(state), "started", page_time(request, result->started_at), "waivers",
                          waivers_values(request, result), "limits", coverage_values(result), "of_earlier_sync",
                          is_of_earlier_sync(view), "counts", counts_values(result), "has_rules",
                          has_items(values, "rules") || has_items(values, "schema"), "has_metrics",
                          has_items(values, "metrics") || has_items(values, "groups"), "more_groups",
                          (json_int_t)MAX(extent->groups - MAX_SHOWN_GROUPS, 0)));
    return values;
}
