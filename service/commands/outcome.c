#include "service/commands/outcome.h"

#include "checks/model/result_spool.h"
#include "common/clock.h"
#include "common/units.h"
#include "service/reports/terminal/summary.h"

static void print_json(const Outcome *outcome)
{
    JsonWriter writer = {.out = stdout};
    json_writer_begin_object(&writer, NULL);
    json_writer_add_members(&writer, json_pack("{ss sb}", "run", outcome->run_id, "resumed", outcome->resumed));
    results_write_json(&writer, "tables", outcome->results);
    json_writer_add(&writer, "notes", strings_json(outcome->notes));
    if (outcome->provenance)
        json_writer_add_members(&writer, provenance_json(outcome->provenance));
    json_writer_end_object(&writer);
}

static void print_text(const Outcome *outcome, bool everything)
{
    summary_print(outcome->results, everything);
    putchar('\n');
    for (guint i = 0; outcome->notes && i < outcome->notes->len; i++)
        terminal_print(stdout, STYLE_PLAIN, "Note: %s\n", (const char *)outcome->notes->pdata[i]);
    g_autofree char *totals = summary_totals(outcome->results);
    g_autofree char *time = duration_text(clock_now() - outcome->started_at);
    terminal_print(stdout, STYLE_BOLD, "%s", *totals ? totals : "Nothing checked");
    terminal_print(stdout, STYLE_DIM, " in %s", time);
    if (outcome->recorded)
        terminal_print(stdout, STYLE_DIM, " (%srun %s)", outcome->resumed ? "resumed " : "", outcome->run_id);
    putchar('\n');
}

void outcome_print(const Invocation *call, const Outcome *outcome)
{
    g_ptr_array_sort(outcome->results, result_compare_worst_first);
    if (call->json)
        print_json(outcome);
    else
        print_text(outcome, option_given(call, "verbose"));
}

ExitStatus outcome_status_of(Status status, Severity severity, Severity fail_on)
{
    if (status == STATUS_ERROR)
        return EXIT_ERROR;
    if (status == STATUS_WAITING)
        return EXIT_NOT_READY;
    return severity >= fail_on ? EXIT_DIFFERS : EXIT_PASSED;
}

ExitStatus outcome_worse(ExitStatus a, ExitStatus b)
{
    static const ExitStatus order[] = {EXIT_ERROR, EXIT_DIFFERS, EXIT_NOT_READY};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (a == order[i] || b == order[i])
            return order[i];
    return EXIT_PASSED;
}

ExitStatus outcome_status(const GPtrArray *results, Severity fail_on)
{
    ExitStatus status = EXIT_PASSED;
    for (guint i = 0; i < results->len; i++) {
        const TableResult *result = results->pdata[i];
        status = outcome_worse(status, outcome_status_of(result->status, result->severity, fail_on));
    }
    return status;
}
