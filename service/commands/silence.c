#include "common/json_util.h"
#include "common/terminal.h"
#include "service/actions/silence_action.h"
#include "service/commands/command_action.h"

static void print_text(ActionCall *call, const json_t *reply)
{
    g_autofree char *until = reply_local_time(call, reply, "until");
    g_autofree char *name = g_strjoin(" ", call->table, json_text_member(reply, "partition"), NULL);
    if (action_ends_it(call))
        terminal_print(stdout, STYLE_PLAIN, "Any silence on %s has ended.\n", name);
    else
        terminal_print(stdout, STYLE_PLAIN, "Silenced %s until %s. What is still open then will be announced.\n", name,
                       until);
}

static ExitStatus run_silence(const Invocation *call, GError **error)
{
    return command_action_run(call, NEEDS_NO_TABLES, action_silence, print_text, error);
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
