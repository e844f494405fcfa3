/*
 * A channel's next alert follows from comparing the incident with what the outbox says that channel was last told.
 *
 * When an incident changes, what is new or worse is queued in the same transaction, for this config's channels, and
 * the incident is marked for review. Each config reviews its marked incidents before it delivers. That queues the rest:
 * downgrades, reminders, what a silence held back, and the news for the channels of a host that did not see the change.
 * A late sync also waits for the review, which sees whether others are late with it.
 * The end of an incident needs no channel's settings, so it is queued at once for the channels of all hosts.
 */
#include "service/alerts/announce.h"

#include "alerting/quality.h"
#include "common/clock.h"
#include "common/host.h"
#include "service/alerts/matters.h"
#include "service/history/outbox.h"
#include "service/history/outbox_failures.h"
#include "service/history/silences.h"

/* The incidents that are reviewed in one transaction, which is what another host may have to wait for. */
enum { REVIEW_BATCH = 200 };

typedef struct {
    const Announcer *announcer;
    Incident *incident;
    const TableResult *const *results;
    guint result_count;
    bool on_change; /* so `results` is only what just came in */
    GPtrArray *silences;
    GHashTable *states;   /* from a channel's name to its NotificationState */
    GHashTable *failures; /* from a channel's name to its ChannelFailure; only for PROBLEM_CHANNEL */
    bool remind_now;
} IncidentReview;

Announcer announcer_new(const Config *config, Store *store)
{
    return (Announcer){.config = config, .store = store, .now = clock_now()};
}

static void review_again_at(Incident *incident, int64_t time)
{
    if (time != 0 && (incident->review_at == 0 || time < incident->review_at))
        incident->review_at = time;
}

static bool is_silenced(const IncidentReview *review, const char *subject, const char *partition)
{
    const int64_t end = silences_end_for(review->silences, subject, partition);
    review_again_at(review->incident, end);
    return end != 0;
}

/* A failing channel is not told of its own failure, or of another's. */
static bool can_be_told(const IncidentReview *review, const char *channel)
{
    if (review->incident->problem != PROBLEM_CHANNEL)
        return true;
    return !g_str_equal(channel, review->incident->subject) && !g_hash_table_contains(review->failures, channel);
}

static bool another_channel_hears(const IncidentReview *review)
{
    const GPtrArray *channels = review->announcer->config->channels;
    for (guint i = 0; i < channels->len; i++) {
        const Channel *other = channels->pdata[i];
        if (can_be_told(review, other->name) && other->severity <= review->incident->severity)
            return true;
    }
    GHashTableIter told;
    void *name = NULL, *state = NULL;
    g_hash_table_iter_init(&told, review->states);
    while (g_hash_table_iter_next(&told, &name, &state)) {
        const bool of_another_host = !channels_find(channels, name);
        if (of_another_host && ((const NotificationState *)state)->firing != SEVERITY_NONE && can_be_told(review, name))
            return true;
    }
    return false;
}

/* For an incident that concerns no table. A critical-only channel hears of a warning only if no other channel can. */
static RoutedSeverity route_without_tables(const IncidentReview *review, const Channel *channel,
                                           const NotificationState *state)
{
    const Severity severity = review->incident->severity;
    const bool already_told = state->severity == severity;
    const bool wanted = severity >= channel->severity || !another_channel_hears(review);
    if (already_told || (wanted && can_be_told(review, channel->name)))
        return (RoutedSeverity){.actual = severity, .unsilenced = severity};
    return (RoutedSeverity){.actual = wanted && state->severity != SEVERITY_NONE ? severity : SEVERITY_NONE};
}

static RoutedSeverity route_by_tables(const IncidentReview *review, const Channel *channel)
{
    RoutedSeverity routed = {0};
    for (guint i = 0; i < review->result_count; i++) {
        const TableResult *result = review->results[i];
        if (!channel_covers(channel, result) || result->severity < channel->severity)
            continue;
        routed.actual = MAX(routed.actual, result->severity);
        if (!is_silenced(review, result->table, result->partition))
            routed.unsilenced = MAX(routed.unsilenced, result->severity);
    }
    return routed;
}

static RoutedSeverity route(const IncidentReview *review, const Channel *channel, const NotificationState *state)
{
    const Incident *incident = review->incident;
    RoutedSeverity routed =
        review->result_count > 0 ? route_by_tables(review, channel) : route_without_tables(review, channel, state);

    /* An outage of the signals goes on for those who were told of it, whichever tables it has since held up. */
    if (incident->problem == PROBLEM_UNREACHABLE && g_str_equal(incident->subject, SIGNALS_SUBJECT))
        routed.actual = MAX(routed.actual, state->severity);
    if (is_silenced(review, incident->subject, incident->partition))
        routed.unsilenced = SEVERITY_NONE;
    return routed;
}

static Resolution stand_down_reason(const IncidentReview *review, const Channel *channel)
{
    for (guint i = 0; i < review->result_count; i++)
        if (channel_covers(channel, review->results[i]))
            return RESOLUTION_DOWNGRADED;
    return review->result_count > 0 ? RESOLUTION_REROUTED : RESOLUTION_DOWNGRADED;
}

/* The result takes the incident's partition: a later check of a whole table may be what closes it. */
static bool queue(const Announcer *announcer, const char *channel, Alert *alert, const TableResult *result,
                  GError **error)
{
    if (result) {
        g_autoptr(json_t) object = result_to_alert_json(result);
        if (alert->partition)
            json_object_set_new(object, "partition", json_string(alert->partition));
        g_ptr_array_add(alert->results, result_from_json(object));
    }
    return outbox_add(announcer->store, channel, alert, error);
}

static bool is_left_unsaid(const IncidentReview *review, AlertEvent event, const NotificationState *state)
{
    const Incident *incident = review->incident;
    if (event == EVENTS)
        return true;

    /* Better news waits for the review, by which time it may no longer be true. */
    const bool found_wrong_data =
        event == EVENT_UPDATED && incident->problem == PROBLEM_DATA && state->problem != PROBLEM_DATA;
    if (review->on_change && incident->problem == PROBLEM_SYNC_LATE)
        return true;
    if (review->on_change)
        return event != EVENT_OPENED && event != EVENT_WORSENED && !found_wrong_data;

    /* Someone is already at work on it, and nothing has happened since. */
    return event == EVENT_OPENED && incident->acknowledged_at >= incident->updated_at;
}

static Severity severity_to_show(AlertEvent event, RoutedSeverity routed, const NotificationState *state)
{
    if (event == EVENT_OPENED || event == EVENT_WORSENED)
        return routed.unsilenced;
    return event == EVENT_UPDATED ? routed.actual : state->severity;
}

static bool review_channel(const IncidentReview *review, const Channel *channel, GError **error)
{
    Incident *incident = review->incident;
    const int64_t now = review->announcer->now;
    const NotificationState *stored = g_hash_table_lookup(review->states, channel->name);
    NotificationState state = stored ? *stored : (NotificationState){0};
    const RoutedSeverity routed = route(review, channel, &state);
    AlertEvent event = notification_next_event(incident, routed, channel, &state, now);
    if (event == EVENTS && review->remind_now && routed.unsilenced != SEVERITY_NONE)
        event = EVENT_REMINDER;
    if (!is_left_unsaid(review, event, &state)) {
        const bool is_no_news = event == EVENT_OPENED && state.knows_matter;
        g_autoptr(Alert) alert =
            incident_alert(incident, is_no_news ? EVENT_REMINDER : event, severity_to_show(event, routed, &state), now);
        alert->previous = state.firing;
        if (event == EVENT_RESOLVED)
            alert->resolution = stand_down_reason(review, channel);

        /* The tables that a database holds up are listed when the alert is sent, when more of them are known. */
        const bool of_table = problem_is_of_table(incident->problem) && review->result_count > 0;
        if (!of_table && !alert->text && event != EVENT_RESOLVED)
            alert->text = g_strdup(incident->detail);
        if (!queue(review->announcer, channel->name, alert, of_table ? review->results[0] : NULL, error))
            return false;
        state = (NotificationState){.severity = alert->severity, .queued = true};
    }
    review_again_at(incident, notification_reminder_at(incident, routed, channel, &state, now));
    return true;
}

/* `review` has its silences and states. */
static bool review_and_save(IncidentReview review, GError **error)
{
    const Announcer *announcer = review.announcer;
    const bool of_channel = review.incident->problem == PROBLEM_CHANNEL;
    g_autoptr(GHashTable) failures = of_channel ? channel_failures(announcer->store, error) : NULL;
    if (of_channel && !failures)
        return false;

    review.failures = failures;
    review.incident->review_at = 0;
    const GPtrArray *channels = announcer->config->channels;
    for (guint i = 0; channels && i < channels->len; i++)
        if (!review_channel(&review, channels->pdata[i], error))
            return false;
    return incident_save(announcer->store, review.incident, error);
}

static bool review_one(IncidentReview review, GError **error)
{
    const Announcer *announcer = review.announcer;
    g_autoptr(GPtrArray) silences = silences_in_force(announcer->store, announcer->now, error);
    if (!silences)
        return false;
    const Incident *incident = review.incident;
    g_autoptr(GPtrArray) states = outbox_notification_states(announcer->store, &incident, 1, announcer->now, error);
    if (!states)
        return false;
    review.silences = silences;
    review.states = states->pdata[0];
    return review_and_save(review, error);
}

bool announce_again(const Announcer *announcer, Incident *incident, const TableResult *result, GError **error)
{
    const IncidentReview review = {
        .announcer = announcer, .incident = incident, .results = &result, .result_count = 1, .remind_now = true};
    if (!review_one(review, error))
        return false;
    return incident_request_review(announcer->store, incident, error);
}

bool announce_change(const Announcer *announcer, Incident *incident, const TableResult *result, GError **error)
{
    const IncidentReview review = {.announcer = announcer,
                                   .incident = incident,
                                   .results = &result,
                                   .result_count = result != NULL,
                                   .on_change = true};
    if (!review_one(review, error))
        return false;
    if (result && !incident_save_result(announcer->store, incident, result, error))
        return false;
    return incident_request_review(announcer->store, incident, error);
}

typedef struct {
    const Announcer *announcer;
    Reviewer reviewer;
    GPtrArray *ids; /* of this batch */
} DueReviews;

static bool join_late_syncs(const Announcer *announcer, const GPtrArray *incidents, const GPtrArray *states,
                            GError **error)
{
    g_autoptr(GPtrArray) untold = g_ptr_array_new();
    for (guint i = 0; i < incidents->len; i++) {
        Incident *incident = incidents->pdata[i];
        if (incident->problem == PROBLEM_SYNC_LATE && !incident->matter && !incident->recurs_later &&
            g_hash_table_size(states->pdata[i]) == 0)
            g_ptr_array_add(untold, incident);
    }
    return matter_join_late(announcer, untold, error);
}

static bool write_reviews(Store *store, void *context, GError **error)
{
    const DueReviews *due = context;
    const int64_t now = due->announcer->now;
    g_autoptr(GPtrArray) incidents = incidents_to_review(store, &due->reviewer, due->ids, now, error);
    if (!incidents)
        return false;
    g_autoptr(GPtrArray) results = incidents_results(store, incidents, error);
    if (!results)
        return false;
    g_autoptr(GPtrArray) states =
        outbox_notification_states(store, (const Incident *const *)incidents->pdata, incidents->len, now, error);
    if (!states)
        return false;
    g_autoptr(GPtrArray) silences = silences_in_force(store, now, error);
    if (!silences)
        return false;
    if (!join_late_syncs(due->announcer, incidents, states, error))
        return false;
    for (guint i = 0; i < incidents->len; i++) {
        const GPtrArray *its_results = results->pdata[i];
        const IncidentReview review = {.announcer = due->announcer,
                                       .incident = incidents->pdata[i],
                                       .results = (const TableResult *const *)its_results->pdata,
                                       .result_count = its_results->len,
                                       .silences = silences,
                                       .states = states->pdata[i]};
        if (!review_and_save(review, error))
            return false;
        if (!incident_mark_reviewed(store, review.incident, &due->reviewer, now, error))
            return false;
    }
    return true;
}

bool announce_overdue(const Announcer *announcer, GError **error)
{
    g_autofree char *host = host_name();
    g_autofree char *path = g_canonicalize_filename(announcer->config->path, NULL);
    g_autofree char *shown_path = g_filename_display_name(path);
    g_autofree char *name = g_strconcat(host, ":", shown_path, NULL);
    g_autofree char *routing = channels_routing_checksum(announcer->config->channels);
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    DueReviews due = {.announcer = announcer, .reviewer = {.name = name, .routing = routing}, .ids = batch};
    g_autoptr(Rows) ids = incidents_list_to_review(announcer->store, &due.reviewer, announcer->now, error);
    if (!ids)
        return false;
    for (size_t row = 0; row < ids->count;) {
        g_ptr_array_set_size(batch, 0);
        while (row < ids->count && batch->len < REVIEW_BATCH)
            g_ptr_array_add(batch, (char *)rows_text(ids, row++, 0));
        if (!store_transact(announcer->store, write_reviews, &due, error))
            return false;
    }
    return true;
}

static bool end_incident(const Announcer *announcer, const Incident *incident, IncidentEnd end, GHashTable *states,
                         GError **error)
{
    GHashTableIter told;
    void *channel = NULL, *state = NULL;
    g_hash_table_iter_init(&told, states);
    while (g_hash_table_iter_next(&told, &channel, &state)) {
        const Severity firing = ((const NotificationState *)state)->firing;
        if (firing == SEVERITY_NONE)
            continue;
        g_autoptr(Alert) alert = incident_alert(incident, EVENT_RESOLVED, firing, announcer->now);
        alert->resolution = end.resolution;
        alert->text = g_strdup(end.person);
        if (!queue(announcer, channel, alert, end.result, error))
            return false;
    }
    const char *closed_by = end.resolution == RESOLUTION_EXPIRED ? "odsrecon" : end.person;
    return incident_mark_closed(announcer->store, incident, closed_by, announcer->now, error);
}

bool announce_ends(const Announcer *announcer, const Incident *const *incidents, const IncidentEnd *ends, guint count,
                   GError **error)
{
    g_autoptr(GPtrArray) states = outbox_notification_states(announcer->store, incidents, count, announcer->now, error);
    if (!states)
        return false;
    for (guint i = 0; i < count; i++)
        if (!end_incident(announcer, incidents[i], ends[i], states->pdata[i], error))
            return false;
    return true;
}

bool announce_end(const Announcer *announcer, const Incident *incident, IncidentEnd end, GError **error)
{
    return announce_ends(announcer, &incident, &end, 1, error);
}
