#include "common/json_util.h"
#include "common/terminal.h"
#include "service/actions/signal_action.h"
#include "service/commands/command_action.h"
#include "service/commands/subject.h"

static bool read_signal(const Invocation *call, GTimeZone *zone, Signal *signal, GError **error)
{
    if (option_given(call, "running") && option_given(call, "failed"))
        return FAIL(error, ERROR_USAGE, "a sync is either --running or --failed");
    *signal = signal_none();
    signal->status = option_given(call, "failed") ? SIGNAL_FAILED : SIGNAL_SUCCESS;
    if (option_given(call, "running"))
        signal->status = SIGNAL_RUNNING;
    signal->quiet = option_given(call, "no-alert");
    return option_integer(call, "rows", 0, INT64_MAX, &signal->rows, error) &&
           option_instant(call, "as-of", zone, &signal->as_of, error);
}

static void print_text(const json_t *sent)
{
    for (size_t i = 0; i < json_array_size(sent); i++) {
        const json_t *signal = json_array_get(sent, i);
        terminal_print(stdout, STYLE_PLAIN, "%s %s: signalled %s\n", json_text_member(signal, "table"),
                       json_text_member(signal, "partition"), json_text_member(signal, "status"));
    }
}

static ExitStatus send_signal(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_SIGNALS | NEEDS_NO_HISTORY | NEEDS_NO_TABLES, error);
    Signal signal;
    if (!config || !read_signal(call, config->timezone, &signal, error))
        return EXIT_ERROR;
    g_autoptr(Signals) signals = signals_new(config);
    ActionCall action_call = command_action_call(call, config);
    action_call.signals = signals;
    g_autoptr(json_t) sent = json_array();
    const bool all_sent = signal_send(&action_call, signal, sent, error);
    if (!call->json)
        print_text(sent);
    else if (all_sent)
        command_print_json(json_pack("{sO}", "signals", sent));
    return all_sent ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_signal = {
    .name = "signal",
    .arguments = "TABLE --date D",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Say that a table's sync has finished, begun or failed",
    .examples = "  odsrecon signal orders --date 2026-12-24 --running\n"
                "  odsrecon signal orders --date 2026-12-24 --rows 48210 --as-of 2026-12-25T00:30:00+08:00\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP},
            {"running", NULL, "The sync has begun, which closes the gate"},
            {"failed", NULL, "The sync has failed"},
            {"rows", "N", "How many rows it loaded"},
            {"as-of", "TIME", "When it read the source; default now"},
            {"no-alert", NULL, "A backfill: check it, and alert nobody"},
            {0},
        },
    .run = send_signal,
};
