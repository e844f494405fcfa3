#include "service/alerts/channel_test.h"

#include "common/parallel.h"
#include "service/config/channel_settings.h"

enum { MAX_THREADS = 16 };

typedef struct {
    const Config *config;
    GArray *tests;
} ChannelTestRun;

static void channel_test_clear(void *test)
{
    g_clear_error(&((ChannelTest *)test)->error);
}

static void send_test(void *context, size_t index)
{
    const ChannelTestRun *run = context;
    ChannelTest *test = &g_array_index(run->tests, ChannelTest, index);
    const int64_t now = g_get_real_time();
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(GPtrArray) alerts = alerts_new();
    g_ptr_array_add(alerts, alert_new(EVENT_TEST, test->channel->name, now));
    const Message message = {.id = id, .alerts = alerts, .console_url = run->config->console.url, .now = now};
    test->channel->type->send(test->channel, &message, &test->error);
}

GArray *channel_tests_run(const Config *config, const char *name, GError **error)
{
    if (name && !channel_named(config, name, error))
        return NULL;
    if (!config->channels || config->channels->len == 0) {
        error_set(error, ERROR_USAGE, "%s has no channels; add one, as docs/alerts.md shows", config->path);
        return NULL;
    }
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(ChannelTest));
    g_array_set_clear_func(tests, channel_test_clear);
    for (guint i = 0; i < config->channels->len; i++) {
        const ChannelTest test = {.channel = config->channels->pdata[i]};
        if (!name || g_str_equal(test.channel->name, name))
            g_array_append_val(tests, test);
    }
    parallel_for(tests->len, MAX_THREADS, send_test, &(ChannelTestRun){.config = config, .tests = tests});
    return tests;
}
