#include "service/reports/signoff/report_html.h"

#include "alerting/quality.h"
#include "checks/model/result_spool.h"
#include "common/clock.h"
#include "common/format.h"
#include "service/reports/diff_highlight.h"
#include "service/reports/formatting.h"
#include "service/reports/markup.h"
#include "service/reports/result_display.h"
#include "service/reports/signoff/object_section.h"
#include "service/reports/signoff/scope.h"
#include "service/reports/signoff/table_section.h"
#include "service/reports/terminal/summary.h"

/* The tables that differ share the page's rows, and only the worst start unfolded. That keeps a large page quick. */
enum { PAGE_ROWS = 5000, MIN_TABLE_ROWS = 6, UNFOLDED_TABLES = 12 };

typedef struct {
    json_int_t status[STATUS_WAITING + 1];
    json_int_t flagged; /* results that match but have a severity */
    guint rules_only;
    BrokenRuleCount broken;
    json_int_t side[SIDES];
    json_int_t kind[ROW_KINDS];
    bool lower_bounds;
    Severity worst;
    int64_t started_at;
    int64_t finished_at;
    bool by_partition; /* some table has several */
} ReportTotals;

/* A count alone shows that at least the difference is missing or extra. */
static void add_rows(ReportTotals *totals, const TableResult *result)
{
    RowCounts rows = result->rows;
    if (rows.kind[ROW_MISSING] == COUNT_UNKNOWN && result->status == STATUS_DIFFER &&
        MIN(rows.side[SOURCE], rows.side[TARGET]) >= 0) {
        rows.kind[ROW_MISSING] = rows.side[SOURCE] - rows.side[TARGET];
        rows.kind[ROW_EXTRA] = -rows.kind[ROW_MISSING];
        totals->lower_bounds |= rows.kind[ROW_MISSING] != 0;
    }
    totals->lower_bounds |= result->lower_bounds;
    for (Side side = SOURCE; side < SIDES; side++)
        totals->side[side] += MAX(rows.side[side], 0);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        totals->kind[kind] += MAX(rows.kind[kind], 0);
}

static ReportTotals sum_results(const GPtrArray *results)
{
    ReportTotals totals = {.broken = results_count_broken_rules(results)};
    g_autoptr(GHashTable) tables = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->len; i++) {
        const TableResult *result = results->pdata[i];
        totals.status[result->status]++;
        totals.flagged += result->status == STATUS_MATCH && result->severity != SEVERITY_NONE;
        totals.worst = MAX(totals.worst, result->severity);
        totals.by_partition |= !g_hash_table_add(tables, result->table);
        if (result->started_at && (!totals.started_at || result->started_at < totals.started_at))
            totals.started_at = result->started_at;
        totals.finished_at = MAX(totals.finished_at, result->started_at + result->elapsed);
        if (result_is_rules_only(result))
            totals.rules_only++;
        else
            add_rows(&totals, result);
    }
    return totals;
}

typedef struct {
    const char *grade; /* a class of the page */
    Severity severity; /* that `grade` stands for, if the tables or objects are at fault */
    bool clean;
    GString *text;
} Headline;

static void state_fault(Headline *headline, Severity severity)
{
    headline->severity = MAX(headline->severity, severity);
    headline->grade = severity_name(headline->severity);
}

static Headline judge_tables(const Report *report, const ReportTotals *totals, const char *all)
{
    Headline headline = {.grade = "error", .text = g_string_new(NULL)};
    const json_int_t differ = totals->status[STATUS_DIFFER];
    const json_int_t unchecked = totals->status[STATUS_ERROR] + totals->status[STATUS_WAITING];
    const Shown broken = count_with_noun(totals->broken.rules, "rule");
    const char *are = totals->broken.rules == 1 ? "is" : "are";
    if (differ) {
        state_fault(&headline, MAX(totals->worst, SEVERITY_MINOR));
        g_autofree char *rules = totals->broken.rules ? g_strdup_printf(", and %s %s broken", broken.text, are) : NULL;
        g_string_printf(headline.text, "%s of %s %s%s", show_count(differ).text, all,
                        differ == 1 ? "differs" : "differ", rules ? rules : "");
    } else if (totals->broken.rules) {
        state_fault(&headline, totals->worst);
        g_string_printf(headline.text, "%s %s broken in %s of %s", broken.text, are,
                        show_count(totals->broken.results).text, all);
    } else if (unchecked) {
        g_string_printf(headline.text, "%s of %s could not be checked", show_count(unchecked).text, all);
    } else if (report->unfinished || report->results->len == 0) {
        g_string_assign(headline.text, report->unfinished ? "The run did not finish" : "Nothing was checked");
    } else {
        headline.clean = true;
        headline.grade = "match";
        if (totals->flagged)
            state_fault(&headline, totals->worst);
    }
    return headline;
}

/* Tables that could not be checked keep their grade, as they keep the exit status. */
static void judge_objects(const GPtrArray *objects, Headline *headline)
{
    const guint faulty = report_count_faulty_objects(objects);
    const guint unknown = object_results_count(objects, OBJECT_NOT_COMPARED);
    if (faulty) {
        append_item(headline->text, "; ", "%s %s", count_with_noun(faulty, "object").text,
                    faulty == 1 ? "is missing or differs" : "are missing or differ");
        if (headline->clean || headline->severity != SEVERITY_NONE)
            state_fault(headline, SEVERITY_WARNING);
    }
    if (unknown) {
        append_item(headline->text, "; ", "not all objects were compared");
        if (headline->clean && headline->severity == SEVERITY_NONE)
            headline->grade = "incomplete";
    }
}

static json_t *verdict_values(const Report *report, const ReportTotals *totals)
{
    const Shown all = count_with_noun(report->results->len, totals->by_partition ? "partition" : "table");
    const guint objects = report->objects ? report->objects->len : 0;
    const bool objects_match = objects == 0 || object_results_count(report->objects, OBJECT_MATCH) == objects;
    const char *caveat = totals->flagged ? ", but see the findings" : "";
    Headline headline = judge_tables(report, totals, all.text);
    g_autoptr(GString) text = headline.text;
    if (headline.clean && !objects_match)
        g_string_printf(text, "%s %s", all.text, report->results->len == 1 ? "matches" : "match");
    else if (headline.clean && objects > 0)
        g_string_printf(text, "No differences in %s and %s%s", all.text, count_with_noun(objects, "object").text,
                        caveat);
    else if (headline.clean)
        g_string_printf(text, "%s in %s%s",
                        totals->rules_only == report->results->len ? "No broken rules" : "No differences", all.text,
                        caveat);
    if (!objects_match)
        judge_objects(report->objects, &headline);
    g_autofree char *counts = summary_totals(report->results);
    return json_pack("{ss ss ss}", "grade", headline.grade, "text", text->str, "counts", counts);
}

/* How far the page has got. */
typedef struct {
    const Report *report;
    guint row_limit; /* for each table */
    guint next_table;
    DifferenceReader rows; /* of the table that is being written */
} PagePosition;

static json_t *next_table(void *context)
{
    PagePosition *page = context;
    const GPtrArray *results = page->report->results;
    if (page->next_table == results->len)
        return NULL;
    const guint index = page->next_table++;
    g_autoptr(TableResult) result = result_copy(results->pdata[index]);
    const SectionLimits limits = {.rows = page->row_limit, .characters = WHOLE_VALUES};
    json_t *values = report_table_values(result, limits, page->report->timezone, &page->rows);
    bool quiet = result->status == STATUS_MATCH && result->severity == SEVERITY_NONE;
    json_object_set_new(values, "problem", json_boolean(!quiet));
    json_object_set_new(values, "open", json_boolean(index < UNFOLDED_TABLES && (!quiet || results->len == 1)));
    return values;
}

static json_t *next_row(void *context)
{
    PagePosition *page = context;
    const Difference *row = difference_reader_next(&page->rows);
    return row ? report_row_values(row, WHOLE_VALUES) : NULL;
}

void report_write_html(FILE *out, const Report *report)
{
    ReportTotals totals = sum_results(report->results);
    g_autoptr(json_t) values = json_pack("{ss? ss? sb ss so so so}", "run", report->run_id, "days", report->days,
                                         "unfinished", report->unfinished, "version", ODSRECON_VERSION, "written_at",
                                         local_time_json(clock_now(), report->timezone), "verdict",
                                         verdict_values(report, &totals), "coverage", scope_values(report));
    if (report->provenance)
        json_object_set_new(values, "provenance", provenance_page_values(report->provenance, report->timezone));
    else if (totals.started_at)
        json_object_set_new(values, "checked",
                            json_pack("{so so}", "from", local_time_json(totals.started_at, report->timezone), "until",
                                      local_time_json(totals.finished_at, report->timezone)));
    if (report->objects)
        json_object_set_new(values, "objects", report_objects_values(report->objects));
    if (totals.rules_only == 0 || totals.rules_only < report->results->len)
        json_object_set_new(values, "rows",
                            json_pack("{sI sI sI sI sI sb}", "source", totals.side[SOURCE], "target",
                                      totals.side[TARGET], "missing", totals.kind[ROW_MISSING], "extra",
                                      totals.kind[ROW_EXTRA], "changed", totals.kind[ROW_CHANGED], "at_least",
                                      totals.lower_bounds));
    PagePosition page = {.report = report,
                         .row_limit = (guint)MAX(PAGE_ROWS / MAX(totals.status[STATUS_DIFFER], 1), MIN_TABLE_ROWS)};
    const MarkupList lists[] = {{.name = "tables", .next = next_table, .context = &page},
                                {.name = "differences", .next = next_row, .context = &page},
                                {0}};
    markup_write(out, report->language, "report.html", values, lists);
}
