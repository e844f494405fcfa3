#include "common/grid.h"
#include "common/terminal.h"
#include "service/alerts/channel_test.h"
#include "service/commands/command.h"

static void print_json(const GArray *tests)
{
    json_t *channels = json_array();
    for (guint i = 0; i < tests->len; i++) {
        const ChannelTest *test = &g_array_index(tests, ChannelTest, i);
        json_array_append_new(channels, json_pack("{ss ss sb ss?}", "name", test->channel->name, "type",
                                                  test->channel->type->name, "sent", test->error == NULL, "error",
                                                  test->error ? test->error->message : NULL));
    }
    command_print_json(json_pack("{so}", "channels", channels));
}

static void print_text(const GArray *tests)
{
    g_autoptr(Grid) grid = grid_new("CHANNEL", "TYPE", "RESULT", NULL);
    for (guint i = 0; i < tests->len; i++) {
        const ChannelTest *test = &g_array_index(tests, ChannelTest, i);
        grid_add_text(grid, STYLE_BOLD, test->channel->name);
        grid_add_text(grid, STYLE_PLAIN, test->channel->type->name);
        if (test->error)
            grid_add(grid, STYLE_BAD, "failed: %s", test->error->message);
        else
            grid_add_text(grid, STYLE_GOOD, "sent");
    }
    grid_print(grid, stdout, 0);
}

static ExitStatus run_alert_test(const Invocation *call, GError **error)
{
    g_autoptr(Config) config = command_config(call, NEEDS_CHANNELS | NEEDS_NO_HISTORY | NEEDS_NO_TABLES, error);
    g_autoptr(GArray) tests = config ? channel_tests_run(config, call->arguments[0], error) : NULL;
    if (!tests)
        return EXIT_ERROR;
    (call->json ? print_json : print_text)(tests);
    for (guint i = 0; i < tests->len; i++)
        if (g_array_index(tests, ChannelTest, i).error)
            return EXIT_ERROR;
    return EXIT_PASSED;
}

const Command command_alert_test = {
    .name = "alert test",
    .arguments = "[CHANNEL]",
    .max_arguments = 1,
    .summary = "Send a test message to each channel, and say what is wrong",
    .examples = "  odsrecon alert test\n"
                "  odsrecon alert test oncall\n",
    .run = run_alert_test,
};
