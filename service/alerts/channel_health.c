#include "service/alerts/channel_health.h"

#include "common/host.h"
#include "service/alerts/outages.h"
#include "service/history/outbox_failures.h"

#define MAX_BACK_OFF (10 * G_TIME_SPAN_MINUTE)
enum { REFUSALS_TO_REPORT = 3 };

typedef struct {
    ChannelSender *sender;
    const OutboxBatch *batch;
    SendOutcome outcome;
    const char *why;
} SendAttempt;

static bool write_success(Store *store, void *context, GError **error)
{
    const SendAttempt *attempt = context;
    const char *name = attempt->sender->channel->name;
    const Announcer announcer = announcer_new(attempt->sender->config, store);
    if (!outbox_mark_sent(store, name, attempt->batch, announcer.now, error))
        return false;
    if (!channel_failure_clear(store, name, error))
        return false;
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(store, PROBLEM_CHANNEL, name, NULL, &incident, error))
        return false;
    if (!incident)
        return true;
    attempt->sender->told_others = true;
    return announce_end(&announcer, incident, (IncidentEnd){.resolution = RESOLUTION_RECOVERED}, error);
}

bool channel_record_success(ChannelSender *sender, const OutboxBatch *batch)
{
    SendAttempt attempt = {.sender = sender, .batch = batch};
    return store_transact(sender->store, write_success, &attempt, &sender->error);
}

/* Opens the channel's own incident, at the severity of the worst alert that it holds up. */
static bool report_failure(const SendAttempt *attempt, const Announcer *announcer, GError **error)
{
    const char *name = attempt->sender->channel->name;
    g_autoptr(Incident) incident = NULL;
    g_autoptr(GPtrArray) backlogs = outbox_backlogs(announcer->store, error);
    if (!backlogs)
        return false;
    if (!incident_find(announcer->store, PROBLEM_CHANNEL, name, NULL, &incident, error))
        return false;
    if (!incident)
        incident = incident_new(PROBLEM_CHANNEL, name, NULL, announcer->now);
    const Backlog *backlog = backlogs_find(backlogs, name);
    incident_update(incident, PROBLEM_CHANNEL, backlog && backlog->critical ? SEVERITY_CRITICAL : SEVERITY_WARNING,
                    attempt->why, announcer->now);
    attempt->sender->told_others = true;
    if (!announce_change(announcer, incident, NULL, error))
        return false;
    return outage_note_failure(announcer, incident, error);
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
    const Announcer announcer = announcer_new(attempt->sender->config, store);
    const int64_t now = announcer.now;
    g_autoptr(GHashTable) failures = channel_failures(store, error);
    if (!failures)
        return false;
    const ChannelFailure *earlier = g_hash_table_lookup(failures, name);
    const int64_t since = earlier ? MIN(earlier->since, now) : now;
    g_autofree char *host = host_name();
    g_autofree char *why = g_strdup(attempt->why);
    const ChannelFailure failure = {
        .failures = earlier ? earlier->failures + 1 : 1,
        .since = since,
        .error = why,
        .retry_at =
            now + (attempt->outcome.retry_after > 0 ? attempt->outcome.retry_after : MIN(now - since, MAX_BACK_OFF)),
        .held_until = attempt->outcome.retry_after > 0 ? now + attempt->outcome.retry_after : 0,
        .host = host,
        .rejected = attempt->outcome.status == SEND_REJECTED,
    };
    if (!channel_failure_save(store, name, &failure, error))
        return false;
    if (!is_worth_reporting(attempt, &failure, now))
        return true;
    return report_failure(attempt, &announcer, error);
}

bool channel_record_failure(ChannelSender *sender, SendOutcome outcome, const char *why)
{
    SendAttempt attempt = {.sender = sender, .outcome = outcome, .why = why};
    return store_transact(sender->store, write_failure, &attempt, &sender->error);
}
