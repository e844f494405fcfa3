#include "service/alerts/channel_sender.h"

#include "common/clock.h"
#include "common/interrupt.h"
#include "service/alerts/health.h"
#include "service/history/incidents.h"
#include "service/history/outbox_failures.h"

enum { MAX_GROUP_SIZE = 5000, MAX_TRIES = 3, REJECTIONS_TO_PASS_OVER = 3, MAX_PASSED_OVER = 5 };
#define LEASE_POLL (50 * G_TIME_SPAN_MILLISECOND)
#define RETRY_PAUSE G_TIME_SPAN_SECOND

/* No pause that is stored is longer, so one that seems to be is from a clock that has been set back. */
#define LONGEST_PAUSE G_TIME_SPAN_HOUR

typedef struct {
    GTimeSpan pause; /* for a lease, a rate limit or a Retry-After */
    GTimeSpan total; /* after which no further message is begun */
} WaitLimits;

static const WaitLimits wait_limits[] = {
    [DELIVER_DUE] = {.pause = 3 * G_TIME_SPAN_SECOND, .total = G_TIME_SPAN_MINUTE},
    [DELIVER_PAGES] = {.pause = 3 * G_TIME_SPAN_SECOND, .total = G_TIME_SPAN_MINUTE},
    [DELIVER_ALL] = {.pause = 65 * G_TIME_SPAN_SECOND, .total = 10 * G_TIME_SPAN_MINUTE},
};

static char *config_path_for_commands(const Config *config)
{
    return g_str_equal(config->path, DEFAULT_CONFIG_PATH) ? NULL : g_canonicalize_filename(config->path, NULL);
}

/* False if that is too long to wait. */
static bool pause_for(const ChannelSender *sender, GTimeSpan span)
{
    return span <= wait_limits[sender->mode].pause && interrupt_sleep(MAX(span, 0), NULL);
}

/* False if the channel is to be left alone for now. */
static bool wait_out_failure(ChannelSender *sender)
{
    g_autoptr(GHashTable) failures = channel_failures(sender->store, &sender->error);
    const ChannelFailure *failure = failures ? g_hash_table_lookup(failures, sender->channel->name) : NULL;
    if (!failure)
        return failures != NULL;
    const GTimeSpan wait = (sender->mode == DELIVER_ALL ? failure->held_until : failure->retry_at) - clock_now();
    return wait <= 0 || wait > LONGEST_PAUSE || (sender->mode == DELIVER_ALL && pause_for(sender, wait));
}

/* NULL if nothing is due. */
static OutboxBatch *next_batch(ChannelSender *sender, int64_t after)
{
    const Channel *channel = sender->channel;
    const int64_t limit = channel_groups_alerts(channel) ? MAX_GROUP_SIZE : 1;
    g_autoptr(OutboxBatch) batch = outbox_waiting(sender->store, channel->name, after, limit, &sender->error);
    if (!batch || batch->alerts->len == 0)
        return NULL;
    if (sender->mode == DELIVER_ALL || batch->message_id || channel_group_wait(channel) == 0)
        return g_steal_pointer(&batch);

    RecentCriticals recent;
    const int64_t now = clock_now();
    const bool due = outbox_recent_criticals(sender->store, channel, now, &recent, &sender->error) &&
                     group_is_due(channel, batch->alerts, recent, now);
    return due ? g_steal_pointer(&batch) : NULL;
}

static bool list_held_up_tables(ChannelSender *sender, const OutboxBatch *batch)
{
    for (guint i = 0; i < batch->alerts->len; i++) {
        Alert *alert = batch->alerts->pdata[i];
        if (alert->problem != PROBLEM_UNREACHABLE || !alert_is_firing(alert))
            continue;
        g_autoptr(GPtrArray) results = incident_results(sender->store, alert->incident, &sender->error);
        if (!results)
            return false;
        for (guint j = 0; j < results->len; j++)
            if (channel_covers(sender->channel, results->pdata[j]))
                g_ptr_array_add(alert->results, g_steal_pointer(&results->pdata[j]));
    }
    return true;
}

/* Tries again at once where the service asks for a short pause, and once more for a `run`, which no tick may follow. */
static SendOutcome send_batch(const ChannelSender *sender, const OutboxBatch *batch, GError **error)
{
    g_autofree char *config_path = config_path_for_commands(sender->config);
    Message message = {.id = batch->message_id, .alerts = batch->alerts, .config_path = config_path};
    GTimeSpan paused = 0;
    for (int tries = 1;; tries++) {
        message.now = g_get_real_time();
        const SendOutcome outcome = sender->channel->type->send(sender->channel, &message, error);
        if (outcome.status != SEND_FAILED)
            return outcome;
        const bool second_chance = sender->mode == DELIVER_ALL && tries == 1 && !error_is(*error, ERROR_TIMEOUT);
        const GTimeSpan pause = outcome.retry_after > 0 ? outcome.retry_after : second_chance ? RETRY_PAUSE : 0;
        paused += pause;
        if (pause == 0 || tries == MAX_TRIES || paused > wait_limits[sender->mode].pause || !pause_for(sender, pause))
            return outcome;
        g_clear_error(error);
    }
}

typedef enum { STEP_SENT, STEP_PASSED_OVER, STEP_STOP } Step;

/*
 * A message that is rejected again and again may be at fault itself, so the next gets its turn. Only if that one is
 * taken is the first given up.
 */
static Step deliver_batch(ChannelSender *sender, OutboxBatch *batch)
{
    const Channel *channel = sender->channel;
    GTimeSpan wait = 0;
    if (!outbox_rate_wait(sender->store, channel, clock_now(), &wait, &sender->error) || !pause_for(sender, wait) ||
        !outbox_begin_attempt(sender->store, channel->name, batch, group_size(channel, batch->alerts),
                              &sender->error) ||
        !list_held_up_tables(sender, batch))
        return STEP_STOP;

    g_autoptr(GError) failure = NULL;
    const SendOutcome outcome = send_batch(sender, batch, &failure);
    sender->failed = outcome.status != SEND_DONE;
    if (outcome.status == SEND_DONE)
        return health_record_success(sender, batch) ? STEP_SENT : STEP_STOP;
    if (interrupt_requested())
        return STEP_STOP;
    g_warning("channel %s did not take an alert, which stays queued: %s", channel->name, failure->message);
    if (!health_record_failure(sender, batch, outcome, failure->message))
        return STEP_STOP;
    return outcome.status == SEND_REJECTED && batch->attempts >= REJECTIONS_TO_PASS_OVER ? STEP_PASSED_OVER : STEP_STOP;
}

static void deliver_in_order(ChannelSender *sender)
{
    const int64_t deadline = g_get_monotonic_time() + wait_limits[sender->mode].total;
    int64_t after = 0;
    for (int passed_over = 0; passed_over < MAX_PASSED_OVER && g_get_monotonic_time() < deadline;) {
        g_autoptr(OutboxBatch) batch = next_batch(sender, after);
        const Step step = batch ? deliver_batch(sender, batch) : STEP_STOP;
        if (step == STEP_STOP)
            return;
        if (step == STEP_SENT && passed_over > 0)
            g_warning("channel %s takes other messages, so %d that it keeps rejecting will not be tried again; see "
                      "odsrecon alert list",
                      sender->channel->name, passed_over);
        passed_over = step == STEP_SENT ? 0 : passed_over + 1;
        after = outbox_batch_last_id(batch);
    }
}

/* Whoever holds it goes on until nothing is due, so giving up on it loses nothing. */
static bool take_lease(ChannelSender *sender, const char *name)
{
    const int64_t deadline = g_get_monotonic_time() + wait_limits[sender->mode].pause;
    bool taken = false;
    while (store_lease(sender->store, name, &taken, &sender->error) && !taken)
        if (g_get_monotonic_time() > deadline || !interrupt_sleep(LEASE_POLL, NULL))
            break;
    return taken;
}

void channel_sender_deliver(ChannelSender *sender)
{
    g_autofree char *lease = g_strconcat("deliver:", sender->channel->name, NULL);
    if (!take_lease(sender, lease))
        return;
    if (wait_out_failure(sender))
        deliver_in_order(sender);
    store_release(sender->store, lease);
}
