#include "common/grid.h"
#include "common/parallel.h"
#include "common/terminal.h"
#include "service/commands/command.h"
#include "service/config/channel_settings.h"

enum { MAX_THREADS = 16 };

typedef struct {
    const Channel *channel;
    GError *error;
} Trial;

static void trial_clear(void *trial)
{
    g_clear_error(&((Trial *)trial)->error);
}

static void try_channel(void *context, size_t index)
{
    Trial *trial = &g_array_index((GArray *)context, Trial, index);
    const int64_t now = g_get_real_time();
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(GPtrArray) alerts = alerts_new();
    g_ptr_array_add(alerts, alert_new(EVENT_TEST, trial->channel->name, now));
    trial->channel->type->send(trial->channel, &(Message){.id = id, .alerts = alerts, .now = now}, &trial->error);
}

static void print_json(const GArray *trials)
{
    json_t *channels = json_array();
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        json_array_append_new(channels, json_pack("{ss ss sb ss?}", "name", trial->channel->name, "type",
                                                  trial->channel->type->name, "sent", trial->error == NULL, "error",
                                                  trial->error ? trial->error->message : NULL));
    }
    command_print_json(json_pack("{so}", "channels", channels));
}

static void print_text(const GArray *trials)
{
    g_autoptr(Grid) grid = grid_new("CHANNEL", "TYPE", "RESULT", NULL);
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        grid_add_text(grid, STYLE_BOLD, trial->channel->name);
        grid_add_text(grid, STYLE_PLAIN, trial->channel->type->name);
        if (trial->error)
            grid_add(grid, STYLE_BAD, "failed: %s", trial->error->message);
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
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    g_array_set_clear_func(trials, trial_clear);
    for (guint i = 0; config->channels && i < config->channels->len; i++) {
        const Trial trial = {.channel = config->channels->pdata[i]};
        if (!name || g_str_equal(trial.channel->name, name))
            g_array_append_val(trials, trial);
    }
    if (trials->len == 0) {
        error_set(error, ERROR_USAGE, "%s has no channels; add one, as docs/alerts.md shows", config->path);
        return EXIT_ERROR;
    }

    parallel_for(trials->len, MAX_THREADS, try_channel, trials);
    (call->json ? print_json : print_text)(trials);
    for (guint i = 0; i < trials->len; i++)
        if (g_array_index(trials, Trial, i).error)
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
