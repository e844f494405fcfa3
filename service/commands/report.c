#include "service/reports/signoff/report.h"
#include "service/commands/output_files.h"
#include "service/commands/subject.h"
#include "service/config/date_range.h"
#include "service/history/results.h"
#include "service/reports/expected_tables.h"
#include "service/reports/formatting.h"
#include "service/reports/terminal/summary.h"

enum { MAX_RESULTS = 100000, ABSENT_SHOWN = 10 };

/* With no id, the run that recorded the latest check. */
static Rows *find_run(Store *store, const char *id, GError **error)
{
    g_autofree char *typed = id ? g_utf8_make_valid(id, -1) : NULL;
    g_autoptr(Rows) run =
        id ? store_query(store, "SELECT id, finished_at FROM runs WHERE id = ?", ARGS(arg_text(typed)), error)
           : store_query(
                 store,
                 "SELECT id, finished_at FROM runs WHERE id = (SELECT run_id FROM checks ORDER BY id DESC LIMIT 1)",
                 NULL, error);
    if (!run || run->count)
        return g_steal_pointer(&run);
    if (id)
        error_set(error, ERROR_USAGE, "the history has no run %s; `odsrecon history` lists the runs", typed);
    else
        error_set(error, ERROR_USAGE, "the history has no run yet; `odsrecon run` makes one");
    return NULL;
}

/* Where each partition stands now, whichever run checked it. */
static GPtrArray *load_dates(Store *store, DateRange range, GError **error)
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
        ARGS(arg_text(first_day), arg_text(last_day), arg_text(first), arg_text(last), arg_int(MAX_RESULTS + 1)),
        error);
    if (ids && ids->count > MAX_RESULTS)
        error_set(error, ERROR_USAGE, "--date: a report holds at most %d partitions; name fewer days", MAX_RESULTS);
    if (!ids || ids->count > MAX_RESULTS)
        return NULL;
    return results_load_each(store, ids, error);
}

static GPtrArray *list_absent(const TableSet *expected_tables, const GPtrArray *results)
{
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->len; i++)
        g_hash_table_add(present, ((const TableResult *)results->pdata[i])->table);
    GPtrArray *absent = g_ptr_array_new();
    for (guint i = 0; i < expected_tables->tables->len; i++) {
        const char *id = ((const TableConfig *)expected_tables->tables->pdata[i])->spec.id;
        if (!g_hash_table_contains(present, id))
            g_ptr_array_add(absent, (char *)id);
    }
    return absent;
}

static void print_json(const Report *report)
{
    json_t *tables = json_array();
    for (guint i = 0; i < report->results->len; i++)
        json_array_append_new(tables, result_to_json(report->results->pdata[i], DETAIL_ALL));
    command_print_json(json_pack("{ss? sb so so}", "run", report->run_id, "unfinished", report->unfinished, "tables",
                                 tables, "absent", strings_json(report->absent)));
}

static void print_text(const Report *report, bool everything)
{
    summary_print(report->results, everything);
    putchar('\n');
    g_autoptr(GString) absent = g_string_new(NULL);
    for (guint i = 0; i < MIN(report->absent->len, ABSENT_SHOWN); i++)
        append_item(absent, ", ", "%s", (const char *)report->absent->pdata[i]);
    if (report->absent->len > ABSENT_SHOWN)
        append_item(absent, " ", "and %u more", report->absent->len - ABSENT_SHOWN);
    if (absent->len)
        terminal_print(stdout, STYLE_PLAIN, "Not in this report: %s\n", absent->str);
    if (report->unfinished)
        terminal_print(stdout, STYLE_WARNING, "The run was stopped, or still goes on.\n");
    g_autofree char *totals = summary_totals(report->results);
    terminal_print(stdout, STYLE_BOLD, "%s", *totals ? totals : "Nothing checked");
    terminal_print(stdout, STYLE_DIM, " (%s%s)\n", report->run_id ? "run " : "",
                   report->run_id ? report->run_id : report->days);
}

static bool present(const Invocation *call, const Config *config, Store *store, Report report, GError **error)
{
    g_autoptr(TableSet) expected_tables = expected_tables_read(config, store, error);
    if (!expected_tables)
        return false;
    g_autoptr(GPtrArray) absent = list_absent(expected_tables, report.results);
    report.absent = absent;
    report.timezone = config->timezone;
    if (call->json)
        print_json(&report);
    else
        print_text(&report, option_given(call, "verbose"));
    return report_write(call, &report, error);
}

static bool report_run(const Invocation *call, const Config *config, Store *store, GError **error)
{
    g_autoptr(Rows) run = find_run(store, call->argument_count ? call->arguments[0] : NULL, error);
    g_autoptr(GPtrArray) results = run ? results_load_run(store, rows_text(run, 0, 0), error) : NULL;
    if (!results)
        return false;
    Report report = {.run_id = rows_text(run, 0, 0), .unfinished = !rows_text(run, 0, 1), .results = results};
    return present(call, config, store, report, error);
}

static bool report_dates(const Invocation *call, const Config *config, Store *store, GError **error)
{
    DateRange range;
    if (call->argument_count)
        return FAIL(error, ERROR_USAGE, "name a run or a --date, not both");
    if (!dates_parse(option_text(call, "date"), config->timezone, &range, error))
        return false;
    char label[PARTITION_LABEL_SIZE];
    g_autoptr(GString) days = g_string_new(partition_label(range.first, label));
    if (strcmp(days->str, partition_label(range.last, label)) != 0)
        append_item(days, " to ", "%s", label);
    g_autoptr(GPtrArray) results = load_dates(store, range, error);
    return results && present(call, config, store, (Report){.days = days->str, .results = results}, error);
}

static ExitStatus report(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = output_files_check(call, error) ? command_config(call, NEEDS_HISTORY, error) : NULL;
    g_autoptr(Store) store = config ? store_open(config->history, error) : NULL;
    bool done = store && (option_given(call, "date") ? report_dates : report_run)(call, config, store, error);
    return done ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_report = {
    .name = "report",
    .arguments = "[RUN]",
    .max_arguments = 1,
    .summary = "Show a recorded run, by default the latest, or write it as a page to sign off",
    .examples = "  odsrecon report --html sign-off.html --csv rows.csv\n"
                "  odsrecon report 20261225-003000-7f3a9c\n"
                "  odsrecon report --date yesterday --html last-night.html\n",
    .options =
        (const CommandOption[]){
            {"html", "FILE", HTML_HELP},
            {"csv", "FILE", CSV_HELP},
            {"date", "D", "In place of a run, the latest verdicts on " DATE_HELP},
            {0},
        },
    .run = report,
};
