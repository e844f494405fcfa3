/*
 * A channel's messages go in order, and a failure stops the queue, with one exception. A rejection (such as HTTP 400)
 * may be the fault of the message, or of the channel's token, and the reply does not say which. So:
 *
 * 1. The first sweep steps over rejected messages, which stay queued. If the channel takes nothing, none is lost.
 * 2. If it takes a later message, a second sweep offers the earlier ones again. What it rejects both before and after
 *    a success is at fault itself, and is given up.
 *
 * A rejected group is split in halves, so that one bad alert does not take the others with it.
 */
#include "service/alerts/channel_sender.h"

#include "common/clock.h"
#include "common/host.h"
#include "common/interrupt.h"
#include "service/alerts/channel_health.h"
#include "service/config/config_path.h"
#include "service/history/incidents.h"
#include "service/history/matter_queries.h"
#include "service/history/outbox_failures.h"

enum { MAX_GROUP_SIZE = 5000, MAX_TRIES = 3 };

/* A tick keeps the order through a hiccup: it steps over nothing until so many rejections, or so long a failure. */
enum { GRACE_REJECTIONS = 3 };
#define GRACE_PERIOD (2 * G_TIME_SPAN_MINUTE)

/* These spare a channel that may be rejecting everything: see max_rejections_to_try() and after_rejection(). */
enum { RETRIES_PER_SWEEP = 5, MAX_REJECTIONS_TO_SPLIT = 4 };

#define LEASE_POLL (50 * G_TIME_SPAN_MILLISECOND)
#define RETRY_PAUSE G_TIME_SPAN_SECOND

/* No back-off or Retry-After is longer than this, so a longer wait was stored under a wrong clock and is ignored. */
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

/* For the -c of the commands that a message suggests; NULL if they need none. */
/* False if that is too long to wait. */
static bool pause_for(const ChannelSender *sender, GTimeSpan span)
{
    return span <= wait_limits[sender->mode].pause && interrupt_sleep(MAX(span, 0), NULL);
}

typedef struct {
    ChannelSender *sender;
    int64_t began_at;        /* on the monotonic clock */
    OutboxFilter filter;     /* what is left of this sweep */
    RejectionCounts waiting; /* when the delivery began */
    bool second_sweep;
    bool past_grace;
    bool met_rejection;   /* so the first sweep may have stepped over a message */
    int64_t last_sent_id; /* 0 until the channel takes a message */
    int retries;          /* messages that were rejected before, and now again */

    /* Since the last success: */
    bool failure_recorded;
    char *rejection; /* the latest one's error, or NULL */
} Delivery;

/* When this host may next try a channel that has failed; 0 for at once. */
static int64_t next_try_at(const Delivery *delivery, const ChannelFailure *failure)
{
    g_autofree char *host = host_name();
    const bool failed_elsewhere = failure->host && !g_str_equal(failure->host, host);
    const bool has_other_messages = failure->rejected && delivery->waiting.never_rejected > 0;
    if (failure->since > clock_now() + MAX_CLOCK_SKEW)
        return 0;
    if (delivery->sender->mode == DELIVER_ALL || failed_elsewhere || has_other_messages)
        return failure->held_until;
    return failure->retry_at;
}

/* False if the channel is to be left alone for now. */
static bool wait_out_failure(Delivery *delivery)
{
    ChannelSender *sender = delivery->sender;
    g_autoptr(GHashTable) failures = channel_failures(sender->store, &sender->error);
    const ChannelFailure *failure = failures ? g_hash_table_lookup(failures, sender->channel->name) : NULL;
    if (!failure)
        return failures != NULL;
    if (!outbox_rejection_counts(sender->store, sender->channel->name, &delivery->waiting, &sender->error))
        return false;
    if (ABS(clock_now() - failure->since) >= GRACE_PERIOD)
        delivery->past_grace = true;
    const GTimeSpan wait = next_try_at(delivery, failure) - clock_now();
    if (wait <= 0 || wait > LONGEST_PAUSE)
        return true;
    return sender->mode == DELIVER_ALL && pause_for(sender, wait);
}

/*
 * Messages that were rejected before must not use up the time and the rate limit of those behind them. The first sweep
 * retries the oldest few, then a few of the least tried, so that each gets its turn, and then only new ones.
 */
static int64_t max_rejections_to_try(const Delivery *delivery)
{
    if (!delivery->rejection || delivery->retries == 0)
        return G_MAXINT32;
    const bool slow = g_get_monotonic_time() - delivery->began_at > wait_limits[delivery->sender->mode].total / 4;
    if (slow || delivery->retries >= 2 * RETRIES_PER_SWEEP)
        return 0;
    return delivery->retries < RETRIES_PER_SWEEP ? G_MAXINT32 : delivery->waiting.fewest_rejections;
}

/* A channel that takes one alert at a time reads on only if the first may have company. */
static OutboxBatch *read_waiting(ChannelSender *sender, OutboxFilter filter)
{
    const Channel *channel = sender->channel;
    if (!channel_groups_alerts(channel)) {
        g_autoptr(OutboxBatch) first = outbox_waiting(sender->store, channel->name, filter, 1, &sender->error);
        if (!first || first->alerts->len == 0 || !group_may_follow(channel, first->alerts->pdata[0]))
            return g_steal_pointer(&first);
    }
    return outbox_waiting(sender->store, channel->name, filter, MAX_GROUP_SIZE, &sender->error);
}

/* NULL if nothing is due. */
static OutboxBatch *next_batch(Delivery *delivery)
{
    ChannelSender *sender = delivery->sender;
    const Channel *channel = sender->channel;
    delivery->filter.max_rejections = max_rejections_to_try(delivery);
    g_autoptr(OutboxBatch) batch = read_waiting(sender, delivery->filter);
    if (!batch || batch->alerts->len == 0)
        return NULL;
    if (sender->mode == DELIVER_ALL || batch->message_id || channel_group_wait(channel) == 0)
        return g_steal_pointer(&batch);

    RecentCriticals recent;
    const int64_t now = clock_now();
    if (!outbox_recent_criticals(sender->store, channel, now, &recent, &sender->error))
        return NULL;
    return group_is_due(channel, batch->alerts, recent, now) ? g_steal_pointer(&batch) : NULL;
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

/* The keys of the pages that this message ends. NULL on failure. */
static GPtrArray *list_ended_matters(ChannelSender *sender, const OutboxBatch *batch)
{
    const Alert *alert = batch->alerts->pdata[0];
    const bool may_end =
        alert->event == EVENT_RESOLVED || alert->event == EVENT_WORSENED || alert->event == EVENT_UPDATED;
    if (!sender->channel->type->keeps_pages || !may_end)
        return g_ptr_array_new();
    return matters_ended(sender->store, sender->channel->name, alert->incident, outbox_batch_last_id(batch),
                         &sender->error);
}

/* Tries again at once where the service asks for a short pause, and once more for a `run`, which no tick may follow. */
static SendOutcome send_batch(const ChannelSender *sender, const OutboxBatch *batch, const GPtrArray *ended_matters,
                              GError **error)
{
    g_autofree char *config_path = config_path_for_commands(sender->config);
    Message message = {.id = batch->message_id,
                       .alerts = batch->alerts,
                       .config_path = config_path,
                       .console_url = sender->config->console.url,
                       .ended_matters = ended_matters};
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

/* False if the message cannot be tried now. */
static bool begin_attempt(ChannelSender *sender, OutboxBatch *batch)
{
    const Channel *channel = sender->channel;
    GTimeSpan wait = 0;
    if (!outbox_rate_wait(sender->store, channel, clock_now(), &wait, &sender->error))
        return false;
    if (!pause_for(sender, wait))
        return false;
    if (!outbox_begin_attempt(sender->store, channel->name, batch, group_size(channel, batch->alerts), &sender->error))
        return false;
    return list_held_up_tables(sender, batch);
}

/* Each of the after_…() functions returns false to end the delivery. */
static bool after_success(Delivery *delivery, const OutboxBatch *batch)
{
    delivery->sender->failed = delivery->failure_recorded = false;
    g_clear_pointer(&delivery->rejection, g_free);
    delivery->last_sent_id = delivery->filter.after_id = outbox_batch_last_id(batch);
    return channel_record_success(delivery->sender, batch);
}

static bool record_failure(Delivery *delivery, SendOutcome outcome, const char *why)
{
    ChannelSender *sender = delivery->sender;
    g_warning("channel %s did not take an alert, which stays queued: %s", sender->channel->name, why);
    sender->failed = delivery->failure_recorded = true;
    return channel_record_failure(sender, outcome, why);
}

static bool after_failure(Delivery *delivery, const OutboxBatch *batch, SendOutcome outcome, const char *why)
{
    ChannelSender *sender = delivery->sender;
    if (outbox_note_failure(sender->store, sender->channel->name, batch, why, &sender->error))
        record_failure(delivery, outcome, why);
    return false;
}

static bool give_up(ChannelSender *sender, const OutboxBatch *batch, const char *why)
{
    g_warning("channel %s takes other messages but rejects one about %s, which will not be tried again: %s",
              sender->channel->name, ((const Alert *)batch->alerts->pdata[0])->subject, why);
    return outbox_give_up(sender->store, sender->channel->name, batch, clock_now(), &sender->error);
}

static bool after_rejection(Delivery *delivery, OutboxBatch *batch, SendOutcome outcome, const char *why)
{
    ChannelSender *sender = delivery->sender;
    const char *name = sender->channel->name;
    const bool is_group = batch->alerts->len > 1;
    if (!outbox_note_rejection(sender->store, name, batch, why, clock_now(), &sender->error))
        return false;
    if (outcome.retry_after > 0)
        return after_failure(delivery, batch, outcome, why);
    if (delivery->second_sweep)
        return is_group ? outbox_split(sender->store, name, batch, &sender->error) : give_up(sender, batch, why);

    delivery->met_rejection = true;
    g_free(delivery->rejection);
    delivery->rejection = g_strdup(why);
    delivery->retries += batch->rejections > 1;
    delivery->past_grace = delivery->past_grace || batch->rejections >= GRACE_REJECTIONS;
    if (!delivery->past_grace)
        return false;

    /* The other channels are told of a failure that has lasted for several ticks, even if it ends in this one. */
    const bool still_failing = sender->mode != DELIVER_ALL && delivery->last_sent_id == 0;
    if (still_failing && !delivery->failure_recorded && !record_failure(delivery, outcome, why))
        return false;
    if (is_group && batch->rejections <= MAX_REJECTIONS_TO_SPLIT)
        return outbox_split(sender->store, name, batch, &sender->error);
    delivery->filter.after_id = outbox_batch_last_id(batch);
    return true;
}

static bool deliver_batch(Delivery *delivery, OutboxBatch *batch)
{
    if (!begin_attempt(delivery->sender, batch))
        return false;
    g_autoptr(GPtrArray) ended_matters = list_ended_matters(delivery->sender, batch);
    if (!ended_matters)
        return false;
    g_autoptr(GError) failure = NULL;
    const SendOutcome outcome = send_batch(delivery->sender, batch, ended_matters, &failure);
    if (outcome.status == SEND_DONE)
        return after_success(delivery, batch);
    if (interrupt_requested())
        return false;
    if (outcome.status == SEND_REJECTED)
        return after_rejection(delivery, batch, outcome, failure->message);
    return after_failure(delivery, batch, outcome, failure->message);
}

/* True if it went through all that was due. */
static bool sweep(Delivery *delivery, int64_t before_id)
{
    delivery->filter = (OutboxFilter){.before_id = before_id};
    while (g_get_monotonic_time() - delivery->began_at < wait_limits[delivery->sender->mode].total) {
        g_autoptr(OutboxBatch) batch = next_batch(delivery);
        if (!batch)
            return !delivery->sender->error;
        if (!deliver_batch(delivery, batch))
            return false;
    }
    return false;
}

static void deliver_queue(Delivery *delivery)
{
    const bool finished = sweep(delivery, G_MAXINT64);
    g_autofree char *last_rejection = g_steal_pointer(&delivery->rejection);

    /* If its last answer was a rejection, the channel may have broken since its success. */
    if (finished && delivery->met_rejection && delivery->last_sent_id != 0 && !last_rejection) {
        delivery->second_sweep = true;
        sweep(delivery, delivery->last_sent_id);
    }
    if (last_rejection && !delivery->failure_recorded && !delivery->sender->error)
        record_failure(delivery, (SendOutcome){.status = SEND_REJECTED}, last_rejection);
}

/* The lease's holder sends all that is due, so nothing is lost by not waiting long for it. */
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
    Delivery delivery = {.sender = sender, .past_grace = sender->mode == DELIVER_ALL};
    if (wait_out_failure(&delivery)) {
        delivery.began_at = g_get_monotonic_time();
        deliver_queue(&delivery);
    }
    store_release(sender->store, lease);
}
