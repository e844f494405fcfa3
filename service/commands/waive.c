#include "common/grid.h"
#include "common/json_util.h"
#include "service/actions/waive_action.h"
#include "service/commands/command_action.h"

static char *shown_subject(const json_t *waiver)
{
    const char *key = json_text_member(waiver, "key");
    return g_strjoin(" ", json_text_member(waiver, "kind"), key ? key : json_text_member(waiver, "name"), NULL);
}

static void print_list(ActionCall *call, const json_t *reply)
{
    const json_t *waivers = json_object_get(reply, "waivers");
    g_autoptr(Grid) grid = grid_new("TABLE", "WAIVED", "UNTIL", "BY", "REASON", NULL);
    for (size_t i = 0; i < json_array_size(waivers); i++) {
        const json_t *waiver = json_array_get(waivers, i);
        g_autofree char *subject = shown_subject(waiver);
        g_autofree char *until = reply_local_time(call, waiver, "until");
        grid_add_text(grid, STYLE_BOLD, json_text_member(waiver, "table"));
        grid_add_text(grid, STYLE_PLAIN, subject);
        grid_add(grid, STYLE_PLAIN, "%.16s", until);
        grid_add_text(grid, STYLE_PLAIN, json_text_member(waiver, "by"));
        grid_add_text(grid, STYLE_PLAIN, json_text_member(waiver, "reason"));
    }
    if (json_array_size(waivers) > 0)
        grid_print(grid, stdout, 0);
    else
        terminal_print(stdout, STYLE_PLAIN, "No waivers are in force.\n");
}

static void print_added(ActionCall *call, const json_t *reply)
{
    const json_t *waivers = json_object_get(reply, "waivers");
    for (size_t i = 0; i < json_array_size(waivers); i++) {
        const json_t *waiver = json_array_get(waivers, i);
        g_autofree char *subject = shown_subject(waiver);
        g_autofree char *until = reply_local_time(call, waiver, "until");
        terminal_print(stdout, STYLE_PLAIN, "Waived %s of %s until %.16s.\n", subject,
                       json_text_member(waiver, "table"), until);
    }
    terminal_print(stdout, STYLE_PLAIN, "The next tick checks the table's open incidents again.\n");
}

static void print_withdrawn(G_GNUC_UNUSED ActionCall *call, const json_t *reply)
{
    const json_t *waivers = json_object_get(reply, "waivers");
    for (size_t i = 0; i < json_array_size(waivers); i++) {
        const json_t *waiver = json_array_get(waivers, i);
        g_autofree char *subject = shown_subject(waiver);
        terminal_print(stdout, STYLE_PLAIN, "The waiver of %s of %s has ended.\n", subject,
                       json_text_member(waiver, "table"));
    }
    const json_int_t due = json_integer_value(json_object_get(reply, "partitions_to_check"));
    if (due > 0)
        terminal_print(stdout, STYLE_PLAIN,
                       "%" JSON_INTEGER_FORMAT " %s under it, and %s closed until the next tick has checked again.\n",
                       due, due == 1 ? "partition was graded" : "partitions were graded",
                       due == 1 ? "its gate is" : "their gates are");
}

static ExitStatus list_waivers(const Invocation *call, GError **error)
{
    static const char *const others[] = {"column", "key", "rule", "reason", "for", "by"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (option_given(call, others[i])) {
            error_set(error, ERROR_USAGE, "--list takes no --%s", others[i]);
            return EXIT_ERROR;
        }
    }
    return command_action_run(call, NEEDS_HISTORY, action_list_waivers, print_list, error);
}

static ExitStatus run_waive(const Invocation *call, GError **error)
{
    if (option_given(call, "list"))
        return list_waivers(call, error);
    if (call->argument_count == 0) {
        error_set(error, ERROR_USAGE, "waive needs a TABLE, or --list");
        return EXIT_ERROR;
    }
    if (action_ends_it(&(ActionCall){.options = call->options}))
        return command_action_run(call, NEEDS_SIGNALS, action_waive, print_withdrawn, error);
    return command_action_run(call, NEEDS_HISTORY, action_waive, print_added, error);
}

const Command command_waive = {
    .name = "waive",
    .arguments = "[TABLE]",
    .min_arguments = 0,
    .max_arguments = 1,
    .summary = "Live with a known difference for a while: it is still listed, but not graded",
    .examples = "  odsrecon waive orders --column coupon --reason 'the sync gets it in January' --for 30d\n"
                "  odsrecon waive orders --key id=1007 --reason 'erased on request' --for 90d\n"
                "  odsrecon waive orders --column coupon --for 0\n"
                "  odsrecon waive --list\n",
    .options =
        (const CommandOption[]){
            {"column", "NAME", "A column's values, and its absence from the target"},
            {"key", "COLUMN=VALUE[,…]", "One row"},
            {"rule", "NAME", "A rule"},
            {"reason", "TEXT", "Why; it is kept in the history"},
            {"for", "DURATION", "How long; 0 ends a waiver"},
            {"by", "NAME", "Who waives it; default your login"},
            {"list", NULL, "Show the waivers in force"},
            {0},
        },
    .run = run_waive,
};
