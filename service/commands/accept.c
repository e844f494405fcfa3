#include "service/actions/accept_action.h"
#include "service/commands/command_action.h"
#include "service/commands/gate_output.h"
#include "service/commands/subject.h"

static void print_text(G_GNUC_UNUSED ActionCall *call, const json_t *reply)
{
    const json_t *gates = json_object_get(reply, "tables");
    for (size_t i = 0; i < json_array_size(gates); i++)
        gate_json_print(json_array_get(gates, i));
}

static ExitStatus accept_partition(const Invocation *call, GError **error)
{
    return command_action_run(call, NEEDS_SIGNALS, action_accept, print_text, error);
}

const Command command_accept = {
    .name = "accept",
    .arguments = "TABLE --date D --reason TEXT",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Open the gate despite what it shows now, until the next sync or a new finding",
    .examples = "  odsrecon accept orders --date 2026-12-24 --reason 'test orders, removed on purpose'\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP},
            {"reason", "TEXT", "Why; it is kept in the history"},
            {"by", "NAME", "Who accepts it; default your login"},
            {0},
        },
    .run = accept_partition,
};
