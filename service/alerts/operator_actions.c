#include "service/alerts/operator_actions.h"

#include "common/clock.h"
#include "common/names.h"
#include "service/alerts/announce.h"
#include "service/config/channel_settings.h"
#include "service/history/outbox_failures.h"

typedef struct {
    Announcer announcer;
    const Acknowledgement *ack;
    GPtrArray *matched; /* Incident */
} AckTransaction;

static bool close_by_hand(const Announcer *announcer, const GPtrArray *incidents, const char *person, GError **error)
{
    g_autoptr(GPtrArray) results = incidents_results(announcer->store, incidents, error);
    if (!results)
        return false;
    g_autofree IncidentEnd *ends = g_new(IncidentEnd, incidents->len);
    for (guint i = 0; i < incidents->len; i++) {
        const GPtrArray *its_results = results->pdata[i];
        ends[i] = (IncidentEnd){.resolution = RESOLUTION_CLOSED,
                                .result = its_results->len > 0 ? its_results->pdata[0] : NULL,
                                .person = person};
    }
    return announce_ends(announcer, (const Incident *const *)incidents->pdata, ends, incidents->len, error);
}

static bool is_meant(const Acknowledgement *ack, const Incident *incident)
{
    if (ack->incident)
        return g_str_equal(ack->incident, incident->id);
    return name_matches(ack->pattern, incident->subject) && partition_label_covers(ack->partition, incident->partition);
}

static bool write_acknowledgement(Store *store, void *context, GError **error)
{
    const AckTransaction *work = context;
    const Acknowledgement *ack = work->ack;
    g_autoptr(GPtrArray) incidents = incidents_open(store, error);
    if (!incidents)
        return false;
    for (guint i = 0; i < incidents->len; i++) {
        Incident *incident = incidents->pdata[i];
        if (!is_meant(ack, incident))
            continue;
        g_ptr_array_add(work->matched, g_steal_pointer(&incidents->pdata[i]));
        incident_acknowledge(incident, ack->person, clock_now());
        if (!incident_save(store, incident, error))
            return false;
    }
    return ack->close ? close_by_hand(&work->announcer, work->matched, ack->person, error) : true;
}

GPtrArray *alerts_acknowledge(const Config *config, Store *store, const Acknowledgement *ack, GError **error)
{
    g_autoptr(GPtrArray) matched = g_ptr_array_new_with_free_func((GDestroyNotify)incident_free);
    AckTransaction work = {.announcer = announcer_new(config, store), .ack = ack, .matched = matched};
    return store_transact(store, write_acknowledgement, &work, error) ? g_steal_pointer(&matched) : NULL;
}

/* It may cut another silence short, so what that one holds back is looked at again. */
static bool write_silence(Store *store, void *context, GError **error)
{
    if (!silence_add(store, context, clock_now(), error))
        return false;
    return incidents_request_review(store, error);
}

bool alerts_silence(Store *store, const Silence *silence, GError **error)
{
    return store_transact(store, write_silence, (void *)silence, error);
}

typedef struct {
    Announcer announcer;
    const DropRequest *request;
    GPtrArray *dropped; /* UndeliveredAlert */
} DropTransaction;

/* A channel with nothing left to send is no longer failing. One that has more is tried again at once. */
static bool settle_channel(const DropTransaction *work, const char *channel, GError **error)
{
    Store *store = work->announcer.store;
    g_autoptr(GPtrArray) left = outbox_list_waiting(store, channel, 1, error);
    if (!left)
        return false;
    if (left->len > 0)
        return channel_failure_end_back_off(store, channel, work->announcer.now, error);
    if (!channel_failure_clear(store, channel, error))
        return false;
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(store, PROBLEM_CHANNEL, channel, NULL, &incident, error))
        return false;
    if (!incident)
        return true;
    g_autoptr(GPtrArray) incidents = g_ptr_array_new();
    g_ptr_array_add(incidents, incident);
    return close_by_hand(&work->announcer, incidents, work->request->person, error);
}

/* Takes `alerts`, which are all one channel's. */
static bool drop_alerts(const DropTransaction *work, const char *channel, GPtrArray *alerts, GError **error)
{
    const guint first = work->dropped->len;
    g_ptr_array_extend_and_steal(work->dropped, alerts);
    for (guint i = first; i < work->dropped->len; i++) {
        const UndeliveredAlert *alert = work->dropped->pdata[i];
        if (!outbox_drop(work->announcer.store, alert->id, work->request->person, work->request->reason,
                         work->announcer.now, error))
            return false;
    }
    return settle_channel(work, channel, error);
}

/* The name is checked only if nothing waits, since a channel that has left the config may still have a queue. */
static bool drop_channel(const DropTransaction *work, const char *channel, GError **error)
{
    g_autoptr(GPtrArray) alerts = outbox_list_waiting(work->announcer.store, channel, G_MAXINT32, error);
    if (!alerts)
        return false;
    if (alerts->len == 0 && !channel_named(work->announcer.config, channel, error))
        return false;
    return drop_alerts(work, channel, g_steal_pointer(&alerts), error);
}

static bool drop_id(const DropTransaction *work, int64_t id, GError **error)
{
    g_autoptr(GPtrArray) alerts = outbox_find_waiting(work->announcer.store, id, error);
    if (!alerts)
        return false;
    if (alerts->len == 0)
        return FAIL(error, ERROR_USAGE, "no queued alert has the id %" G_GINT64_FORMAT "; see odsrecon alert list", id);
    const char *channel = ((const UndeliveredAlert *)alerts->pdata[0])->channel;
    return drop_alerts(work, channel, g_steal_pointer(&alerts), error);
}

static bool write_drop(G_GNUC_UNUSED Store *store, void *context, GError **error)
{
    const DropTransaction *work = context;
    const DropRequest *request = work->request;
    if (request->channel)
        return drop_channel(work, request->channel, error);
    for (guint i = 0; i < request->ids->len; i++)
        if (!drop_id(work, g_array_index(request->ids, int64_t, i), error))
            return false;
    return true;
}

GPtrArray *alerts_drop(const Config *config, Store *store, const DropRequest *request, GError **error)
{
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func((GDestroyNotify)undelivered_alert_free);
    DropTransaction work = {.announcer = announcer_new(config, store), .request = request, .dropped = dropped};
    return store_transact(store, write_drop, &work, error) ? g_steal_pointer(&dropped) : NULL;
}
