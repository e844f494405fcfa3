#include "service/reports/signoff/report_text.h"

#include "checks/model/result_spool.h"
#include "service/reports/formatting.h"
#include "service/reports/result_display.h"
#include "service/reports/terminal/summary.h"

enum { ABSENT_SHOWN = 10 };

void report_print_json(const Report *report)
{
    JsonWriter writer = {.out = stdout};
    json_writer_begin_object(&writer, NULL);
    json_writer_add_members(&writer,
                            json_pack("{ss? sb sI}", "run", report->run_id, "unfinished", report->unfinished,
                                      "broken_rules", (json_int_t)results_count_broken_rules(report->results).rules));
    results_write_json(&writer, "tables", report->results);
    json_writer_add(&writer, "absent", strings_json(report->absent));
    json_writer_end_object(&writer);
}

void report_print(const Report *report, bool everything)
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
