#include "service/alerts/announce.h"

#include "service/history/outbox.h"
#include "service/history/outbox_failures.h"
#include "service/history/silences.h"

/* One look at one incident. */
typedef struct {
    const Announcer *announcer;
    Incident *incident;
    const TableResult *const *results;
    guint result_count;
    bool overdue; /* nothing has changed: only time has passed */
    GPtrArray *silences;
    GHashTable *told;
    GHashTable *failures;
} Review;

static void review_again_at(Incident *incident, int64_t time)
{
    if (time != 0 && (incident->review_at == 0 || time < incident->review_at))
        incident->review_at = time;
}

static bool is_silenced(const Review *review, const char *subject, const char *partition)
{
    const int64_t end = silences_end_for(review->silences, subject, partition);
    review_again_at(review->incident, end);
    return end != 0;
}

static bool can_report(const Review *review, const Channel *channel)
{
    return review->incident->problem != PROBLEM_CHANNEL || (!g_str_equal(channel->name, review->incident->subject) &&
                                                            !g_hash_table_contains(review->failures, channel->name));
}

/* For what belongs to no table. A channel that is meant for worse things hears of it only if no other would. */
static bool hears_of_failure(const Review *review, const Channel *channel)
{
    const Severity severity = review->incident->severity;
    const GPtrArray *channels = review->announcer->channels;
    for (guint i = 0; i < channels->len && channel->severity > severity; i++) {
        const Channel *other = channels->pdata[i];
        if (can_report(review, other) && other->severity <= severity)
            return false;
    }
    return can_report(review, channel);
}

/* How bad the incident is as far as this channel is concerned: SEVERITY_NONE if it is not to be told. */
static Severity severity_for(const Review *review, const Channel *channel, const NotificationState *told)
{
    const Incident *incident = review->incident;
    if (is_silenced(review, incident->subject, incident->partition))
        return SEVERITY_NONE;
    if (review->result_count == 0)
        return hears_of_failure(review, channel) ? incident->severity : SEVERITY_NONE;

    Severity severity = SEVERITY_NONE;
    for (guint i = 0; i < review->result_count; i++) {
        const TableResult *result = review->results[i];
        if (channel_covers(channel, result) && !is_silenced(review, result->table, result->partition))
            severity = MAX(severity, result->severity);
    }
    const bool needs_renewal = channel->type->needs_renewal && told->last != SEVERITY_NONE;
    return severity >= channel->severity || needs_renewal ? severity : SEVERITY_NONE;
}

/* The result takes the incident's partition: a later check of a whole table may be what closes it. */
static bool queue(const Announcer *announcer, const char *channel, Alert *alert, const TableResult *result,
                  GError **error)
{
    if (result) {
        g_autoptr(json_t) object = result_to_json(result, DETAIL_NO_ROW_VALUES);
        if (alert->partition)
            json_object_set_new(object, "partition", json_string(alert->partition));
        g_ptr_array_add(alert->results, result_from_json(object));
    }
    return outbox_add(announcer->store, channel, alert, error);
}

static bool review_channel(const Review *review, const Channel *channel, GError **error)
{
    Incident *incident = review->incident;
    const int64_t now = review->announcer->now;
    const NotificationState *earlier = g_hash_table_lookup(review->told, channel->name);
    NotificationState told = earlier ? *earlier : (NotificationState){0};
    const Severity severity = severity_for(review, channel, &told);
    if (severity == SEVERITY_NONE || (review->overdue && incident->acknowledged_at != 0 && !earlier))
        return true;

    const AlertEvent event = incident_news(incident, severity, channel, &told, now);
    if (event != EVENTS) {
        const Severity shown = severity < channel->severity && earlier ? told.last : severity;
        g_autoptr(Alert) alert = incident_alert(incident, event, shown, now);
        alert->previous = told.last;
        /* The tables that a database holds up are listed when the alert is sent, when more of them are known. */
        const bool of_table = problem_is_of_table(incident->problem) && review->result_count > 0;
        if (!queue(review->announcer, channel->name, alert, of_table ? review->results[0] : NULL, error))
            return false;
        told = (NotificationState){.last = shown};
    }
    review_again_at(incident, incident_reminder_at(incident, severity, channel, &told, now));
    return true;
}

static bool review_and_save(Review review, GError **error)
{
    const Announcer *announcer = review.announcer;
    g_autoptr(GPtrArray) silences = silences_in_force(announcer->store, announcer->now, error);
    g_autoptr(GHashTable) told =
        silences ? outbox_notification_states(announcer->store, review.incident->id, error) : NULL;
    const bool of_channel = review.incident->problem == PROBLEM_CHANNEL;
    g_autoptr(GHashTable) failures = told && of_channel ? channel_failures(announcer->store, error) : NULL;
    if (!told || (of_channel && !failures))
        return false;
    review.silences = silences;
    review.told = told;
    review.failures = failures;
    for (guint i = 0; announcer->channels && i < announcer->channels->len; i++)
        if (!review_channel(&review, announcer->channels->pdata[i], error))
            return false;
    return incident_save(announcer->store, review.incident, error);
}

bool announce_change(const Announcer *announcer, Incident *incident, const TableResult *result, GError **error)
{
    const Review review = {
        .announcer = announcer, .incident = incident, .results = &result, .result_count = result != NULL};
    return review_and_save(review, error) &&
           (!result || incident_save_result(announcer->store, incident, result, error));
}

bool announce_overdue(const Announcer *announcer, GError **error)
{
    g_autoptr(GPtrArray) incidents = incidents_to_review(announcer->store, announcer->now, error);
    for (guint i = 0; incidents && i < incidents->len; i++) {
        Incident *incident = incidents->pdata[i];
        g_autoptr(GPtrArray) results = incident_results(announcer->store, incident->id, error);
        if (!results)
            return false;
        incident->review_at = 0;
        const Review review = {.announcer = announcer,
                               .incident = incident,
                               .results = (const TableResult *const *)results->pdata,
                               .result_count = results->len,
                               .overdue = true};
        if (!review_and_save(review, error))
            return false;
    }
    return incidents != NULL;
}

bool announce_closing(const Announcer *announcer, const Incident *incident, const TableResult *result,
                      const char *person, GError **error)
{
    g_autoptr(GHashTable) channels = outbox_notification_states(announcer->store, incident->id, error);
    if (!channels)
        return false;
    for (guint i = 0; announcer->channels && i < announcer->channels->len; i++) {
        const Channel *channel = announcer->channels->pdata[i];
        const NotificationState *told = g_hash_table_lookup(channels, channel->name);
        if (!told)
            continue;
        g_autoptr(Alert) alert = incident_alert(incident, EVENT_RESOLVED, told->last, announcer->now);
        alert->text = g_strdup(person);
        if (!queue(announcer, channel->name, alert, result, error))
            return false;
    }
    return incident_mark_closed(announcer->store, incident, person, announcer->now, error);
}
