#include "common/clock.h"
#include "common/terminal.h"
#include "common/units.h"
#include "service/alerts/operator_actions.h"
#include "service/commands/alert_subject.h"

#define LONGEST_SILENCE (366 * G_TIME_SPAN_DAY)

static bool read_span(const Invocation *call, GTimeSpan *span, GError **error)
{
    if (!option_given(call, "for"))
        return FAIL(error, ERROR_USAGE, "say for how long, such as --for 2h");
    if (!option_duration(call, "for", span, error))
        return false;
    return *span <= LONGEST_SILENCE || FAIL(error, ERROR_USAGE, "--for: a silence lasts at most a year");
}

static void print_outcome(const Invocation *call, const Config *config, const Silence *silence, GTimeSpan span)
{
    g_autofree char *until =
        call->json ? instant_text(silence->ends_at) : instant_local_text(silence->ends_at, config->timezone);
    g_autofree char *name = g_strjoin(" ", silence->pattern, silence->partition, NULL);
    if (call->json)
        command_print_json(json_pack("{ss ss? ss? ss ss}", "pattern", silence->pattern, "partition", silence->partition,
                                     "reason", silence->reason, "by", silence->created_by, "until", until));
    else if (span == 0)
        terminal_print(stdout, STYLE_PLAIN, "Any silence on %s has ended.\n", name);
    else
        terminal_print(stdout, STYLE_PLAIN, "Silenced %s until %s. What is still open then will be announced.\n", name,
                       until);
}

static ExitStatus run_silence(const Invocation *call, GError **error)
{
    GTimeSpan span = 0;
    if (!read_span(call, &span, error))
        return EXIT_ERROR;
    g_autoptr(Config) config = command_config(call, NEEDS_NO_TABLES, error);
    if (!config || !subject_check(config, call->arguments[0], error))
        return EXIT_ERROR;
    g_autofree char *partition = NULL;
    if (!subject_partition(call, config, &partition, error))
        return EXIT_ERROR;
    g_autofree char *person = command_person(call);
    g_autofree char *reason = option_given(call, "reason") ? g_utf8_make_valid(option_text(call, "reason"), -1) : NULL;
    Silence silence = {.pattern = call->arguments[0],
                       .partition = partition,
                       .reason = reason,
                       .created_by = person,
                       .ends_at = clock_now() + span};
    g_autoptr(Store) store = store_open(config->history, error);
    if (!store)
        return EXIT_ERROR;
    if (!alerts_silence(store, &silence, error))
        return EXIT_ERROR;
    print_outcome(call, config, &silence, span);
    return EXIT_PASSED;
}

const Command command_silence = {
    .name = "silence",
    .arguments = "TABLE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Hold back a table's alerts for a while; checks and gates go on",
    .examples = "  odsrecon silence orders --for 2h --reason 'reloading December'\n"
                "  odsrecon silence 'dim_*' --for 1d\n"
                "  odsrecon silence orders --for 0\n",
    .options =
        (const CommandOption[]){
            {"for", "DURATION", "How long; 0 ends a silence"},
            {"reason", "TEXT", "Why, for `alert list` and the history"},
            {"date", "D", "Only the alerts of this day or hour"},
            {0},
        },
    .run = run_silence,
};
