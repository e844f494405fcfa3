#include "service/alerts/alerts.h"
#include "service/commands/outcome.h"
#include "service/commands/subject.h"
#include "service/history/retention.h"
#include "service/history/runs.h"
#include "service/reports/prometheus.h"
#include "service/schedule/run_plan.h"

static const Setting option_table[] = {
    {SETTING("sample", SETTING_SHARE, CheckOptions, sample), .flag = true,
     .help = "The share of keys to read, in place of each table's own; 1 reads all"},
    {0},
};

static bool read_request(const Invocation *call, const Config *config, RunRequest *request, GError **error)
{
    CheckOptions *options = &request->options;
    options->schema_only = option_given(call, "schema-only");
    options->force = option_given(call, "force") || options->schema_only;
    options->quiet = option_given(call, "no-alert");
    options->fresh = option_given(call, "fresh");
    if (!option_tables(call, config->reader, &request->patterns, error))
        return false;
    if (!dates_parse(option_text(call, "date"), config->timezone, &request->range, error))
        return false;
    if (!option_level(call, "level", &options->level, error))
        return false;
    if (!option_instant(call, "as-of", config->timezone, &options->as_of, error))
        return false;
    if (!option_settings(call, config->reader, option_table, options, error))
        return false;
    return option_duration(call, "wait", &request->wait, error);
}

static bool finish(Checker *checker, GError **error)
{
    g_autoptr(GError) problem = NULL;
    if (!runs_finish(checker->store, checker->run_id, error))
        return false;
    if (!alerts_deliver(checker->config, checker->store, DELIVER_ALL, error))
        return false;
    if (!metrics_write(checker->config, checker->store, &problem))
        g_warning("%s", problem->message);
    g_clear_error(&problem);
    if (!retention_apply(checker->config, checker->store, &problem))
        g_warning("%s", problem->message);
    return true;
}

static ExitStatus run(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_ALL & ~NEEDS_HEARTBEAT, error);
    RunRequest request = {0};
    Severity fail_on = SEVERITY_WARNING;
    if (!config || !read_request(call, config, &request, error))
        return EXIT_ERROR;
    if (!option_severity(call, "fail-on", &fail_on, error))
        return EXIT_ERROR;
    g_autoptr(RunPlan) plan = run_plan_new(config, &request, error);
    if (!plan)
        return EXIT_ERROR;
    Checker *checker = plan->checker;
    if (checker->resumed)
        g_message("resuming run %s, which was stopped; --fresh would start again", checker->run_id);

    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    const bool performed = run_plan_perform(plan, results, error);
    bool recorded = false;
    for (guint i = 0; i < results->len; i++) {
        const TableResult *result = results->pdata[i];
        recorded |= result->status != STATUS_WAITING && !result->interrupted;
    }
    outcome_print(call, &(Outcome){.run_id = checker->run_id,
                                   .recorded = recorded,
                                   .resumed = checker->resumed,
                                   .results = results,
                                   .started_at = checker->started_at});
    fflush(stdout);
    return performed && finish(checker, error) ? outcome_status(results, fail_on) : EXIT_ERROR;
}

const Command command_run = {
    .name = "run",
    .summary = "Check a partition of the configured tables, record it, and alert",
    .examples = "  odsrecon run                                  yesterday, every table\n"
                "  odsrecon run --tables 'orders,dim_*' --wait 30m\n"
                "  odsrecon run --date 2026-12-01..2026-12-05 --force --no-alert\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP "; default yesterday"},
            {"tables", "GLOB,…", "Only these tables, by id"},
            {"level", "L1|L2|L3", "In place of each table's own"},
            {"wait", "DURATION", "Wait this long for signals"},
            {"force", NULL, "Check without waiting for a signal"},
            {"as-of", "TIME", "Rows that the source changed after this are in flight"},
            {"no-alert", NULL, "Record the results, and alert nobody"},
            {"fail-on", "SEVERITY", "Exit 1 from minor, warning or critical; default warning"},
            {"schema-only", NULL, "Compare definitions, and read no rows"},
            {"fresh", NULL, "Do not resume a run that was stopped"},
            {0},
        },
    .settings = option_table,
    .run = run,
};
