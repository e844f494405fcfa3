#include "service/alerts/overview.h"

#include "common/clock.h"
#include "common/units.h"
#include "service/history/incidents.h"
#include "service/history/outbox.h"
#include "service/history/outbox_failures.h"
#include "service/history/outbox_undelivered.h"
#include "service/history/silences.h"

#define GIVEN_UP_SHOWN_FOR (7 * G_TIME_SPAN_DAY)
enum { MAX_STUCK_SHOWN = 50 };

static json_t *time_json(int64_t micros)
{
    g_autofree char *text = micros != 0 ? instant_text(micros) : NULL;
    return json_pack("s?", text);
}

static json_t *incident_json(const Incident *incident, const GPtrArray *silences)
{
    return json_pack("{ss ss ss? ss? ss ss ss? ss? ss? so so ss? so}", "id", incident->id, "subject", incident->subject,
                     "table", problem_is_of_table(incident->problem) ? incident->subject : NULL, "partition",
                     incident->partition, "problem", problem_name(incident->problem), "severity",
                     severity_name(incident->severity), "owner", incident->owner, "cause", incident->cause, "detail",
                     incident->detail, "opened_at", time_json(incident->opened_at), "acknowledged_at",
                     time_json(incident->acknowledged_at), "acknowledged_by", incident->acknowledged_by,
                     "silenced_until", time_json(silences_end_for(silences, incident->subject, incident->partition)));
}

static json_t *silence_json(const Silence *silence)
{
    return json_pack("{ss ss? ss? ss so}", "pattern", silence->pattern, "partition", silence->partition, "reason",
                     silence->reason, "by", silence->created_by, "until", time_json(silence->ends_at));
}

static bool add_incidents(json_t *overview, Store *store, GError **error)
{
    g_autoptr(GPtrArray) silences = silences_in_force(store, clock_now(), error);
    g_autoptr(GPtrArray) incidents = silences ? incidents_open(store, error) : NULL;
    if (!incidents)
        return false;
    for (guint i = 0; i < incidents->len; i++)
        json_array_append_new(json_object_get(overview, "incidents"), incident_json(incidents->pdata[i], silences));
    for (guint i = 0; i < silences->len; i++)
        json_array_append_new(json_object_get(overview, "silences"), silence_json(silences->pdata[i]));
    return true;
}

json_t *overview_read_incidents(Store *store, GError **error)
{
    g_autoptr(json_t) overview = json_pack("{s[] s[]}", "incidents", "silences");
    return add_incidents(overview, store, error) ? json_incref(json_object_get(overview, "incidents")) : NULL;
}

/* `type` is NULL for a channel that has alerts queued and is not in this config. */
static json_t *channel_json(const char *name, const char *type, const GPtrArray *backlogs, GHashTable *failures)
{
    const Backlog *backlog = backlogs_find(backlogs, name);
    static const ChannelFailure none = {0};
    const ChannelFailure *failure = g_hash_table_contains(failures, name) ? g_hash_table_lookup(failures, name) : &none;
    return json_pack("{ss ss? sI so sI so ss? so}", "name", name, "type", type, "queued",
                     (json_int_t)(backlog ? backlog->alerts : 0), "oldest_queued_at",
                     time_json(backlog ? backlog->oldest_at : 0), "failures", (json_int_t)failure->failures,
                     "failing_since", time_json(failure->since), "error", failure->error, "retry_at",
                     time_json(failure->retry_at));
}

json_t *overview_alert_json(const UndeliveredAlert *alert)
{
    return json_pack("{sI ss ss ss ss? so sI ss?}", "id", (json_int_t)alert->id, "channel", alert->channel, "event",
                     alert->event, "subject", alert->subject, "partition", alert->partition, "queued_at",
                     time_json(alert->created_at), "attempts", (json_int_t)alert->attempts, "error", alert->error);
}

static bool add_given_up(json_t *overview, Store *store, const char *channel, GError **error)
{
    g_autoptr(GPtrArray) alerts = outbox_list_given_up(store, channel, clock_now() - GIVEN_UP_SHOWN_FOR, error);
    for (guint i = 0; alerts && i < alerts->len; i++) {
        const UndeliveredAlert *alert = alerts->pdata[i];
        json_t *object = overview_alert_json(alert);
        json_object_set_new(object, "at", time_json(alert->finished_at));
        if (alert->dropped_by)
            json_object_update_new(object,
                                   json_pack("{ss ss?}", "by", alert->dropped_by, "reason", alert->drop_reason));
        json_array_append_new(json_object_get(overview, alert->dropped_by ? "dropped" : "rejected"), object);
    }
    return alerts != NULL;
}

/* Those whose attempts have failed; or with `all`, every one that waits. */
static bool add_stuck(json_t *overview, Store *store, const char *channel, bool all, GError **error)
{
    g_autoptr(GPtrArray) alerts = outbox_list_waiting(store, channel, MAX_STUCK_SHOWN, error);
    for (guint i = 0; alerts && i < alerts->len; i++) {
        const UndeliveredAlert *alert = alerts->pdata[i];
        if (all || alert->error)
            json_array_append_new(json_object_get(overview, "stuck"), overview_alert_json(alert));
    }
    return alerts != NULL;
}

static bool add_channels(json_t *overview, const Config *config, Store *store, GError **error)
{
    g_autoptr(GPtrArray) backlogs = outbox_backlogs(store, error);
    g_autoptr(GHashTable) failures = backlogs ? channel_failures(store, error) : NULL;
    if (!failures)
        return false;
    json_t *channels = json_object_get(overview, "channels");
    for (guint i = 0; config->channels && i < config->channels->len; i++) {
        const Channel *channel = config->channels->pdata[i];
        json_array_append_new(channels, channel_json(channel->name, channel->type->name, backlogs, failures));
        if (!add_given_up(overview, store, channel->name, error))
            return false;
    }
    for (guint i = 0; i < backlogs->len; i++) {
        const char *name = ((const Backlog *)backlogs->pdata[i])->channel;
        const bool configured = channels_find(config->channels, name) != NULL;
        if (!configured)
            json_array_append_new(channels, channel_json(name, NULL, backlogs, failures));
        if (!add_stuck(overview, store, name, !configured || g_hash_table_contains(failures, name), error))
            return false;
    }
    return true;
}

json_t *overview_read(const Config *config, Store *store, GError **error)
{
    g_autoptr(json_t) overview =
        json_pack("{s[] s[] s[] s[] s[] s[]}", "incidents", "silences", "channels", "stuck", "rejected", "dropped");
    if (!add_incidents(overview, store, error))
        return NULL;
    if (!add_channels(overview, config, store, error))
        return NULL;
    return g_steal_pointer(&overview);
}
