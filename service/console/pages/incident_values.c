#include "service/console/pages/incident_values.h"

#include "alerting/console_links.h"
#include "alerting/phrases.h"
#include "service/console/pages/page_values.h"
#include "service/history/silences.h"

static const char *const problems[PROBLEMS] = {
    [PROBLEM_DATA] = "the data is wrong",
    [PROBLEM_ERROR] = "could not check",
    [PROBLEM_SYNC_FAILED] = "the sync failed",
    [PROBLEM_SYNC_LATE] = "the sync is late",
    [PROBLEM_UNREACHABLE] = "the connection is down",
    [PROBLEM_CHANNEL] = "the channel fails",
};

static json_t *send_json(const ConsoleRequest *request, const Send *send)
{
    static const char *const outcomes[] = {[DELIVERY_SENT] = "sent",
                                           [DELIVERY_WAITING] = "queued",
                                           [DELIVERY_FAILING] = "failing",
                                           [DELIVERY_GIVEN_UP] = "given up",
                                           [DELIVERY_DROPPED] = "dropped"};
    static const char *const colours[] = {[DELIVERY_SENT] = "match",
                                          [DELIVERY_WAITING] = "waiting",
                                          [DELIVERY_FAILING] = "warning",
                                          [DELIVERY_GIVEN_UP] = "critical",
                                          [DELIVERY_DROPPED] = "idle"};
    const bool was_sent = send->outcome == DELIVERY_SENT;
    return json_pack("{ss ss ss ss so sI ss? ss? ss?}", "channel", send->channel, "event", event_name(send->event),
                     "outcome", outcomes[send->outcome], "colour", colours[send->outcome], "when",
                     page_time(request, send->finished_at ? send->finished_at : send->created_at), "attempts",
                     (json_int_t)(was_sent && send->attempts == 1 ? 0 : send->attempts), "error",
                     was_sent ? NULL : send->error, "dropped_by", send->dropped_by, "drop_reason", send->drop_reason);
}

static json_t *silence_json(const ConsoleRequest *request, const Silence *silence)
{
    return silence ? json_pack("{ss ss? so}", "person", silence->created_by, "reason", silence->reason, "until",
                               page_time(request, silence->ends_at))
                   : json_null();
}

static json_t *subject_link(const char *base, const Incident *incident)
{
    if (!incident->partition)
        return json_null();
    g_autofree char *link = console_link_partition(base, incident->subject, incident->partition);
    return json_string(link);
}

json_t *incident_values(const ConsoleRequest *request, const Incident *incident, const GPtrArray *silences,
                        const GArray *sends)
{
    const char *base = request->config->console.base;
    g_autofree char *link = console_link_incident(base, incident->id);
    const Severity severity = incident->closed_at ? incident->worst_severity : incident->severity;
    const bool has_cause = incident->problem == PROBLEM_DATA && incident->cause;
    const Silence *silence =
        incident->closed_at ? NULL : silences_find(silences, incident->subject, incident->partition);
    json_t *sent = json_array();
    for (guint i = 0; i < sends->len; i++)
        json_array_append_new(sent, send_json(request, &g_array_index(sends, Send, i)));
    json_t *values = json_pack(
        "{ss ss ss ss? so ss? so ss? ss? ss?}", "id", incident->id, "link", link, "subject", incident->subject,
        "partition", incident->partition, "partition_link", subject_link(base, incident), "owner", incident->owner,
        "state", shown_state_json(severity == SEVERITY_CRITICAL ? SHOWN_CRITICAL : SHOWN_WARNING), "problem",
        has_cause ? NULL : problems[incident->problem], "cause",
        has_cause ? phrase_cause(request->language, incident->cause) : NULL, "detail", incident->detail);
    json_object_update_new(
        values,
        json_pack("{so so ss? so ss? so ss? so}", "opened", page_time(request, incident->opened_at), "closed",
                  page_time(request, incident->closed_at), "closed_by", incident->closed_by, "acknowledged",
                  page_time(request, incident->acknowledged_at), "acknowledged_by", incident->acknowledged_by,
                  "silence", silence_json(request, silence), "recurs_since", incident->recurs_since, "sends", sent));
    return values;
}

json_t *incident_lines(const ConsoleRequest *request, const Incident *const *incidents, size_t count,
                       const GPtrArray *silences, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) sends = outbox_last_sends(request->store, incidents, count, strings, error);
    if (!sends)
        return NULL;
    json_t *lines = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(lines, incident_values(request, incidents[i], silences, sends->pdata[i]));
    return lines;
}
