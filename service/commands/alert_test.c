#include "common/grid.h"
#include "common/parallel.h"
#include "common/terminal.h"
#include "service/commands/command.h"
#include "service/config/channel_settings.h"

enum { MAX_THREADS = 16 };

typedef struct {
    const Channel *channel;
    GError *error;
} ChannelTest;

static void channel_test_clear(void *test)
{
    g_clear_error(&((ChannelTest *)test)->error);
}

static void try_channel(void *context, size_t index)
{
    ChannelTest *test = &g_array_index((GArray *)context, ChannelTest, index);
    const int64_t now = g_get_real_time();
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(GPtrArray) alerts = alerts_new();
    g_ptr_array_add(alerts, alert_new(EVENT_TEST, test->channel->name, now));
    test->channel->type->send(test->channel, &(Message){.id = id, .alerts = alerts, .now = now}, &test->error);
}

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
    g_autoptr(Config) config = command_config(call, NEEDS_CHANNELS | NEEDS_NO_HISTORY, error);
    const char *name = call->arguments[0];
    if (!config || (name && !channel_named(config, name, error)))
        return EXIT_ERROR;
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(ChannelTest));
    g_array_set_clear_func(tests, channel_test_clear);
    for (guint i = 0; config->channels && i < config->channels->len; i++) {
        const ChannelTest test = {.channel = config->channels->pdata[i]};
        if (!name || g_str_equal(test.channel->name, name))
            g_array_append_val(tests, test);
    }
    if (tests->len == 0) {
        error_set(error, ERROR_USAGE, "%s has no channels; add one, as docs/alerts.md shows", config->path);
        return EXIT_ERROR;
    }

    parallel_for(tests->len, MAX_THREADS, try_channel, tests);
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
