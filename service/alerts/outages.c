#include "service/alerts/outages.h"

#include "common/host.h"
#include "service/history/outage_hosts.h"

static bool has_expired(const OutageHost *entry, int64_t now)
{
    return now - entry->failed_at > OUTAGE_EXPIRY;
}

bool outage_read_state(const Announcer *announcer, const Incident *incident, OutageState *state, GError **error)
{
    g_autofree char *host = host_name();
    g_autoptr(GPtrArray) entries = outage_hosts_list(announcer->store, error);
    *state = (OutageState){0};
    for (guint i = 0; entries && i < entries->len; i++) {
        const OutageHost *entry = entries->pdata[i];
        if (!g_str_equal(entry->incident, incident->id))
            continue;
        if (g_str_equal(entry->host, host))
            state->own_failure_at = entry->failed_at;
        else if (!has_expired(entry, announcer->now))
            state->seen_by_others = true;
    }
    return entries != NULL;
}

bool outage_note_failure(const Announcer *announcer, const Incident *incident, GError **error)
{
    g_autofree char *host = host_name();
    return outage_host_save(announcer->store, incident->id, host, announcer->now, error);
}

bool outage_note_success(const Announcer *announcer, const Incident *incident, int64_t began_at,
                         const TableResult *result, GError **error)
{
    OutageState state;
    if (!outage_read_state(announcer, incident, &state, error))
        return false;

    /* What began before the last failure proves nothing. An incident from release 1.0 lists no hosts. */
    const int64_t failed_at = state.own_failure_at != 0 ? state.own_failure_at : incident->updated_at;
    if (began_at < failed_at && failed_at <= announcer->now)
        return true;
    if (!state.seen_by_others)
        return announce_end(announcer, incident, (IncidentEnd){.resolution = RESOLUTION_RECOVERED, .result = result},
                            error);
    g_autofree char *host = host_name();
    return outage_host_delete(announcer->store, incident->id, host, error);
}

static bool needs_upkeep(const OutageHost *entry, int64_t now)
{
    g_autofree char *host = host_name();
    return entry->failed_at > now + MAX_CLOCK_SKEW || (has_expired(entry, now) && !g_str_equal(entry->host, host));
}

static bool expire_host(const Announcer *announcer, const OutageHost *entry, GError **error)
{
    if (!outage_host_delete(announcer->store, entry->incident, entry->host, error))
        return false;
    g_autoptr(Incident) incident = NULL;
    if (!incident_find_by_id(announcer->store, entry->incident, &incident, error))
        return false;
    if (!incident)
        return true;
    OutageState state;
    if (!outage_read_state(announcer, incident, &state, error))
        return false;
    if (state.own_failure_at != 0 || state.seen_by_others)
        return true;
    return announce_end(announcer, incident, (IncidentEnd){.resolution = RESOLUTION_EXPIRED}, error);
}

/* A failure that is dated in the future counts from now, or it would not expire. */
static bool write_upkeep(Store *store, void *context, GError **error)
{
    const Announcer *announcer = context;
    g_autoptr(GPtrArray) entries = outage_hosts_list(store, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const OutageHost *entry = entries->pdata[i];
        if (!needs_upkeep(entry, announcer->now))
            continue;
        const bool written = has_expired(entry, announcer->now)
                                 ? expire_host(announcer, entry, error)
                                 : outage_host_save(store, entry->incident, entry->host, announcer->now, error);
        if (!written)
            return false;
    }
    return entries != NULL;
}

bool outages_expire(const Announcer *announcer, GError **error)
{
    g_autoptr(GPtrArray) entries = outage_hosts_list(announcer->store, error);
    for (guint i = 0; entries && i < entries->len; i++)
        if (needs_upkeep(entries->pdata[i], announcer->now))
            return store_transact(announcer->store, write_upkeep, (void *)announcer, error);
    return entries != NULL;
}
