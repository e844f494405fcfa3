/* A history, a clock that a test moves, and two channels that write down what they are sent. */
#pragma once

#include "tests/unit/unit.h"

#include "alerting/channel.h"
#include "common/clock.h"
#include "service/alerts/alerts.h"
#include "service/alerts/operator_actions.h"

#include <glib/gstdio.h>

#define MINUTES(count) ((count)*G_TIME_SPAN_MINUTE)
#define HOURS(count) ((count)*G_TIME_SPAN_HOUR)

typedef struct {
    Channel channel;
    GString *heard;      /* "opened orders critical; …": a ; ends each message, a + joins the alerts of a group */
    SendOutcome outcome; /* what it answers */
    const char *rejects; /* a glob on the subjects that it will not take */
    int attempts;
} Listener;

static struct {
    char *folder;
    Config config;
    Store *store;
    ChannelType pager_type, chat_type;
    Listener pager; /* critical only, one alert a message */
    Listener chat;  /* warnings too, in groups, with no group_wait unless a test sets one */
} world;

static inline SendOutcome listen_to(const Channel *channel, const Message *message, GError **error)
{
    Listener *listener = channel == &world.pager.channel ? &world.pager : &world.chat;
    bool rejected = false;
    for (guint i = 0; listener->rejects && i < message->alerts->len; i++)
        rejected =
            rejected || g_pattern_match_simple(listener->rejects, ((const Alert *)message->alerts->pdata[i])->subject);
    listener->attempts++;
    if (rejected || listener->outcome.status != SEND_DONE) {
        error_set(error, ERROR_FAILED, "no");
        return rejected ? (SendOutcome){.status = SEND_REJECTED} : listener->outcome;
    }
    for (guint i = 0; i < message->alerts->len; i++) {
        const Alert *alert = message->alerts->pdata[i];
        g_string_append_printf(listener->heard, "%s %s %s%s", event_name(alert->event), alert->subject,
                               severity_name(alert->severity), i + 1 < message->alerts->len ? " + " : "; ");
    }
    return listener->outcome;
}

static inline void let_pass(GTimeSpan span)
{
    g_autofree char *milliseconds = g_strdup_printf("%" G_GINT64_FORMAT, (clock_now() + span) / 1000 + 1);
    g_setenv("ODSRECON_NOW", milliseconds, TRUE);
    assert_true(clock_init(NULL));
}

static inline void add_listener(Listener *listener, const char *name, const ChannelType *type, Severity severity)
{
    *listener = (Listener){
        .channel = {.name = name, .type = type, .severity = severity, .repeat = HOURS(4), .report_after = MINUTES(10)},
        .heard = g_string_new(NULL)};
    g_ptr_array_add(world.config.channels, &listener->channel);
}

static inline void ignore_log(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                              G_GNUC_UNUSED const char *message, G_GNUC_UNUSED void *context)
{
}

static inline int world_begin(G_GNUC_UNUSED void **state)
{
    g_log_set_handler(NULL, G_LOG_LEVEL_WARNING, ignore_log, NULL);
    g_setenv("ODSRECON_NOW", "2026-12-27T01:00:00Z", TRUE);
    assert_true(clock_init(NULL));
    g_setenv("ODSRECON_HOST", "one", TRUE);
    world.folder = g_dir_make_tmp("odsrecon-test-XXXXXX", NULL);
    g_autofree char *url = g_strconcat("sqlite:", world.folder, "/history.db", NULL);
    world.store = store_open(url, NULL);
    world.config =
        (Config){.path = DEFAULT_CONFIG_PATH, .channels = g_ptr_array_new(), .timezone = g_time_zone_new_utc()};
    world.pager_type = (ChannelType){.name = "pager", .send = listen_to};
    world.chat_type = (ChannelType){.name = "chat", .send = listen_to, .takes_text = true};
    add_listener(&world.pager, "pager", &world.pager_type, SEVERITY_CRITICAL);
    add_listener(&world.chat, "chat", &world.chat_type, SEVERITY_WARNING);
    return !world.store || !store_run(world.store, "PRAGMA synchronous = off", NULL, NULL);
}

static inline int world_end(G_GNUC_UNUSED void **state)
{
    store_close(world.store);
    g_autoptr(GDir) folder = g_dir_open(world.folder, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(world.folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(world.folder);
    g_free(world.folder);
    g_ptr_array_unref(world.config.channels);
    g_time_zone_unref(world.config.timezone);
    g_string_free(world.pager.heard, TRUE);
    g_string_free(world.chat.heard, TRUE);
    return 0;
}

#define IN_WORLD(test) cmocka_unit_test_setup_teardown(test, world_begin, world_end)

/* A streamed check at L3, of one partition. */
static inline TableResult *verdict(const char *table, Severity severity)
{
    TableResult *result = result_new(NULL, NULL);
    result->table = g_strdup(table);
    result->partition = g_strdup("2026-12-24");
    result->level = result->configured_level = LEVEL_L3;
    result->method = g_strdup("stream");
    result->filter[TARGET] = g_strdup("dt = '2026-12-24'");
    result->status = severity == SEVERITY_NONE ? STATUS_MATCH : STATUS_DIFFER;
    result->severity = severity;
    return result;
}

static inline TableResult *failure(const char *table, Severity severity, const char *unreachable)
{
    TableResult *result = verdict(table, severity);
    result->status = STATUS_ERROR;
    result->error = g_strdup("it broke");
    result->unreachable = g_strdup(unreachable);
    return result;
}

static inline TableResult *on_day(TableResult *result, const char *partition)
{
    g_free(result->partition);
    result->partition = g_strdup(partition);
    return result;
}

static inline void silence(const char *pattern, GTimeSpan span)
{
    const Silence quiet = {.pattern = (char *)pattern, .created_by = "ann", .ends_at = clock_now() + span};
    assert_true(alerts_silence(world.store, &quiet, NULL));
}

static inline void record_sync_problem(const char *id, SyncProblem problem)
{
    TableSpec table = table_spec_default();
    table.id = id;
    table.level = LEVEL_L3;
    Partition day;
    assert_true(partition_parse("2026-12-24", &day, NULL));
    g_autoptr(TableResult) result = result_new(&table, &day);
    result->status = STATUS_WAITING;
    result_raise(result, severity_of_failure(table.level), "no signal");
    assert_true(alerts_record_sync_problem(&world.config, world.store, result, problem, NULL));
}

static inline AlertCounts counts(void)
{
    AlertCounts counts;
    assert_true(alerts_count(&world.config, world.store, &counts, NULL));
    return counts;
}

static inline void record(TableResult *result)
{
    assert_true(alerts_record_result(&world.config, world.store, result, false, NULL));
    result_free(result);
}

static inline void deliver(DeliveryMode mode)
{
    assert_true(alerts_deliver(&world.config, world.store, mode, NULL));
}

static inline void tick_each_minute(int minutes)
{
    for (int i = 0; i < minutes; i++) {
        deliver(DELIVER_DUE);
        let_pass(MINUTES(1));
    }
}

/* After a tick, each channel has heard just this since the last time. */
#define assert_tick_sends(to_pager, to_chat)                                                                           \
    do {                                                                                                               \
        deliver(DELIVER_DUE);                                                                                          \
        assert_string_equal(world.pager.heard->str, to_pager);                                                         \
        assert_string_equal(world.chat.heard->str, to_chat);                                                           \
        g_string_truncate(world.pager.heard, 0);                                                                       \
        g_string_truncate(world.chat.heard, 0);                                                                        \
    } while (0)
