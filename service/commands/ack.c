#include "common/json_util.h"
#include "common/terminal.h"
#include "service/actions/ack_action.h"
#include "service/actions/action_subject.h"
#include "service/commands/command_action.h"

static void print_no_incident(ActionCall *call)
{
    g_autofree char *label = NULL;
    const bool dated = action_read_label(call, "ack", &label, NULL) && label;
    terminal_print(stdout, STYLE_NOTICE, "%s has no open incident%s%s. See: odsrecon alert list\n", call->table,
                   dated ? " on " : "", dated ? label : "");
}

static void print_text(ActionCall *call, const json_t *reply)
{
    const json_t *incidents = json_object_get(reply, "incidents");
    const bool closed = json_is_true(json_object_get(reply, "closed"));
    for (size_t i = 0; i < json_array_size(incidents); i++) {
        const json_t *incident = json_array_get(incidents, i);
        g_autofree char *name =
            g_strjoin(" ", json_text_member(incident, "subject"), json_text_member(incident, "partition"), NULL);
        terminal_print(stdout, STYLE_PLAIN, "%s %s.\n", closed ? "Closed" : "Acknowledged", name);
    }
    if (json_array_size(incidents) == 0)
        print_no_incident(call);
    else if (closed)
        terminal_print(stdout, STYLE_DIM, "The next tick or run tells whoever heard of it. The verdict stands.\n");
    else
        terminal_print(stdout, STYLE_DIM, "No more reminders, unless it gets worse.\n");
}

static ExitStatus run_ack(const Invocation *call, GError **error)
{
    return command_action_run(call, NEEDS_NO_TABLES, action_ack, print_text, error);
}

const Command command_ack = {
    .name = "ack",
    .arguments = "TABLE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Take on a table's open incidents, which stops their reminders",
    .examples = "  odsrecon ack orders\n"
                "  odsrecon ack 'dim_*' --date 2026-12-24\n"
                "  odsrecon ack orders --date 2026-11-02 --close\n",
    .options =
        (const CommandOption[]){
            {"date", "D", "Only the incidents of this day or hour"},
            {"close", NULL, "Also close them: for a partition that will never be fixed"},
            {"reason", "TEXT", "Why; it is kept in the history"},
            {0},
        },
    .run = run_ack,
};
