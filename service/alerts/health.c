#include "service/alerts/health.h"

#include "common/clock.h"
#include "service/alerts/announce.h"
#include "service/history/outbox_failures.h"

#define MAX_BACK_OFF (10 * G_TIME_SPAN_MINUTE)
enum { REFUSALS_TO_REPORT = 3 };

typedef struct {
    ChannelSender *sender;
    const OutboxBatch *batch;
    SendOutcome outcome;
    const char *why;
} SendAttempt;

static Announcer announcer_for(const ChannelSender *sender)
{
    return (Announcer){.channels = sender->config->channels, .store = sender->store, .now = clock_now()};
}

static bool write_success(Store *store, void *context, GError **error)
{
    const SendAttempt *attempt = context;
    const char *name = attempt->sender->channel->name;
    const Announcer announcer = announcer_for(attempt->sender);
    g_autoptr(Incident) incident = NULL;
    if (!outbox_finish(store, name, attempt->batch, announcer.now, error) ||
        !channel_failure_clear(store, name, error) ||
        !incident_find(store, PROBLEM_CHANNEL, name, NULL, &incident, error))
        return false;
    if (!incident)
        return true;
    attempt->sender->told_others = true;
    return announce_closing(&announcer, incident, NULL, NULL, error);
}

bool health_record_success(ChannelSender *sender, const OutboxBatch *batch)
{
    SendAttempt attempt = {.sender = sender, .batch = batch};
    return store_transact(sender->store, write_success, &attempt, &sender->error);
}

/* It is as bad as the worst alert that it holds up. */
static bool report_failure(const SendAttempt *attempt, const Announcer *announcer, GError **error)
{
    const char *name = attempt->sender->channel->name;
    g_autoptr(Incident) incident = NULL;
    g_autoptr(GPtrArray) backlogs = outbox_backlogs(announcer->store, error);
    if (!backlogs || !incident_find(announcer->store, PROBLEM_CHANNEL, name, NULL, &incident, error))
        return false;
    if (!incident)
        incident = incident_new(PROBLEM_CHANNEL, name, NULL, announcer->now);
    const Backlog *backlog = backlogs_find(backlogs, name);
    incident_update(incident, PROBLEM_CHANNEL, backlog && backlog->critical ? SEVERITY_CRITICAL : SEVERITY_WARNING,
                    attempt->why, announcer->now);
    attempt->sender->told_others = true;
    return announce_change(announcer, incident, NULL, error);
}

/* A refusal will not pass by itself, and after a `run` there may be no further attempt for a day. */
static bool is_worth_reporting(const SendAttempt *attempt, const ChannelFailure *failure, int64_t now)
{
    if (now - failure->since >= attempt->sender->channel->report_after)
        return true;
    return attempt->outcome.status != SEND_FAILED &&
           (attempt->sender->mode == DELIVER_ALL || failure->failures >= REFUSALS_TO_REPORT);
}

/* The next attempt waits as long as the channel has been failing, which doubles the gap however often it is asked. */
static bool write_failure(Store *store, void *context, GError **error)
{
    const SendAttempt *attempt = context;
    const char *name = attempt->sender->channel->name;
    const Announcer announcer = announcer_for(attempt->sender);
    const int64_t now = announcer.now;
    g_autoptr(GHashTable) failures = channel_failures(store, error);
    if (!failures)
        return false;
    const ChannelFailure *earlier = g_hash_table_lookup(failures, name);
    const int64_t since = earlier ? earlier->since : now;
    g_autofree char *why = g_strdup(attempt->why);
    const ChannelFailure failure = {
        .failures = earlier ? earlier->failures + 1 : 1,
        .since = since,
        .error = why,
        .retry_at = now + (attempt->outcome.retry_after > 0 ? attempt->outcome.retry_after
                                                            : CLAMP(now - since, 0, MAX_BACK_OFF)),
        .held_until = attempt->outcome.retry_after > 0 ? now + attempt->outcome.retry_after : 0,
    };
    return outbox_note_failure(store, name, attempt->batch, why, error) &&
           channel_failure_save(store, name, &failure, error) &&
           (!is_worth_reporting(attempt, &failure, now) || report_failure(attempt, &announcer, error));
}

bool health_record_failure(ChannelSender *sender, const OutboxBatch *batch, SendOutcome outcome, const char *why)
{
    SendAttempt attempt = {.sender = sender, .batch = batch, .outcome = outcome, .why = why};
    return store_transact(sender->store, write_failure, &attempt, &sender->error);
}
