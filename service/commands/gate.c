#include "common/interrupt.h"
#include "service/commands/gate_output.h"
#include "service/commands/subject.h"

static ExitStatus gate(const Invocation *call, GError **error)
{
    GTimeSpan wait = 0;
    GateQuestion question = {.patterns = call->arguments, .fail_on = SEVERITY_WARNING};
    if (!option_duration(call, "wait", &wait, error) || !option_severity(call, "fail-on", &question.fail_on, error))
        return EXIT_ERROR;
    g_autoptr(Config) config = subject_require_date(call, error) ? command_config(call, NEEDS_SIGNALS, error) : NULL;
    if (!config || !dates_parse(option_text(call, "date"), config->timezone, &question.range, error))
        return EXIT_ERROR;
    g_autoptr(Signals) signals = signals_new(config);
    g_autoptr(Store) store = store_open(config->history, error);
    const GateSources sources = {.config = config, .store = store, .signals = signals};
    for (const int64_t until = g_get_monotonic_time() + wait; store;) {
        const int64_t began = g_get_monotonic_time();
        g_autoptr(GateAnswer) answer = gate_ask(&sources, &question, NULL, error);
        if (!answer)
            break;
        const ExitStatus status = gate_answer_status(answer);
        const int64_t now = g_get_monotonic_time();
        if (status != EXIT_NOT_READY || now >= until) {
            gate_answer_print(answer, call->json);
            return status;
        }
        if (!interrupt_sleep(CLAMP(until - now, 0, gate_rest_after(now - began)), error))
            break;
    }
    return EXIT_ERROR;
}

const Command command_gate = {
    .name = "gate",
    .arguments = "TABLE… --date D",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .summary = "Ask whether a partition of some tables may be used: exit 0 if so, 75 if it is not ready",
    .examples = "  odsrecon gate orders --date yesterday --wait 30m && build-report\n"
                "  odsrecon gate orders payments 'dim_*' --date yesterday\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP},
            {"wait", "DURATION", "Wait this long, in all, for the verdicts"},
            {"fail-on", "SEVERITY", "Stay closed from minor, warning or critical; default warning"},
            {0},
        },
    .run = gate,
};
