#include "service/alerts/channel_sender.h"

#include "common/clock.h"
#include "common/interrupt.h"
#include "service/alerts/health.h"
#include "service/history/incidents.h"
#include "service/history/outbox_failures.h"

enum { MAX_DIGEST_ALERTS = 5000, MAX_TRIES = 3, REJECTIONS_TO_PASS_OVER = 3, MAX_PASSED_OVER = 5 };
#define LEASE_POLL (50 * G_TIME_SPAN_MILLISECOND)
#define RETRY_PAUSE G_TIME_SPAN_SECOND

/* No pause that is stored is longer, so one that seems to be is from a clock that has been set back. */
#define LONGEST_PAUSE G_TIME_SPAN_HOUR

typedef struct {
    GTimeSpan pause; /* for a lease, a rate limit or a Retry-After */
    GTimeSpan total; /* after which no further message is begun */
} Patience;

static const Patience patience[] = {
    [DELIVER_DUE] = {.pause = 3 * G_TIME_SPAN_SECOND, .total = G_TIME_SPAN_MINUTE},
    [DELIVER_PAGES] = {.pause = 3 * G_TIME_SPAN_SECOND, .total = G_TIME_SPAN_MINUTE},
    [DELIVER_ALL] = {.pause = 65 * G_TIME_SPAN_SECOND, .total = 10 * G_TIME_SPAN_MINUTE},
};

static char *courier_config_path(const Config *config)
{
    return g_str_equal(config->path, DEFAULT_CONFIG_PATH) ? NULL : g_canonicalize_filename(config->path, NULL);
}

/* False if that is too long to wait. */
static bool pause_for(const ChannelSender *courier, GTimeSpan span)
{
    return span <= patience[courier->mode].pause && interrupt_sleep(MAX(span, 0), NULL);
}

/* False if the channel is to be left alone for now. */
static bool wait_out_failure(ChannelSender *courier)
{
    g_autoptr(GHashTable) failures = channel_failures(courier->store, &courier->error);
    const ChannelFailure *failure = failures ? g_hash_table_lookup(failures, courier->channel->name) : NULL;
    if (!failure)
        return failures != NULL;
    const GTimeSpan wait = (courier->mode == DELIVER_ALL ? failure->held_until : failure->retry_at) - clock_now();
    return wait <= 0 || wait > LONGEST_PAUSE || (courier->mode == DELIVER_ALL && pause_for(courier, wait));
}

/* NULL if nothing is due. */
static Batch *next_batch(ChannelSender *courier, int64_t after)
{
    const Channel *channel = courier->channel;
    const int64_t limit = channel_makes_digests(channel) ? MAX_DIGEST_ALERTS : 1;
    g_autoptr(Batch) batch = outbox_waiting(courier->store, channel->name, after, limit, &courier->error);
    if (!batch || batch->alerts->len == 0)
        return NULL;
    if (courier->mode == DELIVER_ALL || batch->message_id || channel_group_wait(channel) == 0)
        return g_steal_pointer(&batch);

    RecentCriticals recent;
    const int64_t now = clock_now();
    const bool due = outbox_recent_criticals(courier->store, channel, now, &recent, &courier->error) &&
                     digest_is_due(channel, batch->alerts, recent, now);
    return due ? g_steal_pointer(&batch) : NULL;
}

static bool list_held_up_tables(ChannelSender *courier, const Batch *batch)
{
    for (guint i = 0; i < batch->alerts->len; i++) {
        Alert *alert = batch->alerts->pdata[i];
        if (alert->problem != PROBLEM_UNREACHABLE || !alert_is_firing(alert))
            continue;
        g_autoptr(GPtrArray) results = incident_results(courier->store, alert->incident, &courier->error);
        if (!results)
            return false;
        for (guint j = 0; j < results->len; j++)
            if (channel_covers(courier->channel, results->pdata[j]))
                g_ptr_array_add(alert->results, g_steal_pointer(&results->pdata[j]));
    }
    return true;
}

/* Tries again at once where the service asks for a short pause, and once more for a `run`, which no tick may follow. */
static SendOutcome send_batch(const ChannelSender *courier, const Batch *batch, GError **error)
{
    g_autofree char *config_path = courier_config_path(courier->config);
    Message message = {.id = batch->message_id, .alerts = batch->alerts, .config_path = config_path};
    GTimeSpan paused = 0;
    for (int tries = 1;; tries++) {
        message.now = g_get_real_time();
        const SendOutcome outcome = courier->channel->type->send(courier->channel, &message, error);
        if (outcome.status != SEND_FAILED)
            return outcome;
        const bool second_chance = courier->mode == DELIVER_ALL && tries == 1 && !error_is(*error, ERROR_TIMEOUT);
        const GTimeSpan pause = outcome.retry_after > 0 ? outcome.retry_after : second_chance ? RETRY_PAUSE : 0;
        paused += pause;
        if (pause == 0 || tries == MAX_TRIES || paused > patience[courier->mode].pause || !pause_for(courier, pause))
            return outcome;
        g_clear_error(error);
    }
}

typedef enum { STEP_SENT, STEP_PASSED_OVER, STEP_STOP } Step;

/*
 * A message that is rejected again and again may be at fault itself, so the next gets its turn. Only if that one is
 * taken is the first given up.
 */
static Step deliver_batch(ChannelSender *courier, Batch *batch)
{
    const Channel *channel = courier->channel;
    GTimeSpan wait = 0;
    if (!outbox_rate_wait(courier->store, channel, clock_now(), &wait, &courier->error) || !pause_for(courier, wait) ||
        !outbox_begin_attempt(courier->store, channel->name, batch, digest_length(channel, batch->alerts),
                              &courier->error) ||
        !list_held_up_tables(courier, batch))
        return STEP_STOP;

    g_autoptr(GError) failure = NULL;
    const SendOutcome outcome = send_batch(courier, batch, &failure);
    courier->failed = outcome.status != SEND_DONE;
    if (outcome.status == SEND_DONE)
        return health_record_success(courier, batch) ? STEP_SENT : STEP_STOP;
    if (interrupt_requested())
        return STEP_STOP;
    g_warning("channel %s did not take an alert, which stays queued: %s", channel->name, failure->message);
    if (!health_record_failure(courier, batch, outcome, failure->message))
        return STEP_STOP;
    return outcome.status == SEND_REJECTED && batch->attempts >= REJECTIONS_TO_PASS_OVER ? STEP_PASSED_OVER : STEP_STOP;
}

static void deliver_in_order(ChannelSender *courier)
{
    const int64_t deadline = g_get_monotonic_time() + patience[courier->mode].total;
    int64_t after = 0;
    for (int passed_over = 0; passed_over < MAX_PASSED_OVER && g_get_monotonic_time() < deadline;) {
        g_autoptr(Batch) batch = next_batch(courier, after);
        const Step step = batch ? deliver_batch(courier, batch) : STEP_STOP;
        if (step == STEP_STOP)
            return;
        if (step == STEP_SENT && passed_over > 0)
            g_warning("channel %s takes other messages, so %d that it keeps rejecting will not be tried again; see "
                      "odsrecon alert list",
                      courier->channel->name, passed_over);
        passed_over = step == STEP_SENT ? 0 : passed_over + 1;
        after = batch_last_id(batch);
    }
}

/* Whoever holds it goes on until nothing is due, so giving up on it loses nothing. */
static bool take_lease(ChannelSender *courier, const char *name)
{
    const int64_t deadline = g_get_monotonic_time() + patience[courier->mode].pause;
    bool taken = false;
    while (store_lease(courier->store, name, &taken, &courier->error) && !taken)
        if (g_get_monotonic_time() > deadline || !interrupt_sleep(LEASE_POLL, NULL))
            break;
    return taken;
}

void channel_sender_deliver(ChannelSender *courier)
{
    g_autofree char *lease = g_strconcat("deliver:", courier->channel->name, NULL);
    if (!take_lease(courier, lease))
        return;
    if (wait_out_failure(courier))
        deliver_in_order(courier);
    store_release(courier->store, lease);
}
