#include "service/reports/signoff/report_text.h"

#include "service/reports/formatting.h"
#include "service/reports/terminal/summary.h"

enum { ABSENT_SHOWN = 10 };

json_t *report_json(const Report *report)
{
    json_t *tables = json_array();
    for (guint i = 0; i < report->results->len; i++)
        json_array_append_new(tables, result_to_json(report->results->pdata[i], DETAIL_ALL));
    return json_pack("{ss? sb so so}", "run", report->run_id, "unfinished", report->unfinished, "tables", tables,
                     "absent", strings_json(report->absent));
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
