#include "service/commands/output_files.h"
#include "service/commands/subject.h"
#include "service/reports/signoff/report_text.h"

static Report *load_report(const Invocation *call, const Config *config, Store *store, GError **error)
{
    if (!option_given(call, "date"))
        return report_load_run(config, store, call->arguments[0], error);
    if (call->argument_count > 0) {
        error_set(error, ERROR_USAGE, "name a run or a --date, not both");
        return NULL;
    }
    DateRange range;
    if (!dates_parse(option_text(call, "date"), config->timezone, &range, error))
        return NULL;
    return report_load_dates(config, store, range, error);
}

static ExitStatus run_report(const Invocation *call, GError **error)
{
    if (!output_files_check(call, error))
        return EXIT_ERROR;
    g_autoptr(Config) config = command_config(call, NEEDS_HISTORY, error);
    g_autoptr(Store) store = config ? store_open(config->history, error) : NULL;
    g_autoptr(Report) report = store ? load_report(call, config, store, error) : NULL;
    if (!report)
        return EXIT_ERROR;
    if (call->json)
        report_print_json(report);
    else
        report_print(report, option_given(call, "verbose"));
    return output_files_write_report(call, report, error) ? EXIT_PASSED : EXIT_ERROR;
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
    .run = run_report,
};
