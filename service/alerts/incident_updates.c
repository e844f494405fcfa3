/* What a verdict, or a sync that did not come, does to incidents. */
#include "service/alerts/alerts.h"

#include "common/clock.h"
#include "service/alerts/announce.h"

static Announcer announcer_for(const Config *config, Store *store)
{
    return (Announcer){.channels = config->channels, .store = store, .now = clock_now()};
}

static bool record_table_problem(const Announcer *announcer, Problem problem, const TableResult *result, GError **error)
{
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(announcer->store, problem, result->table, result->partition, &incident, error))
        return false;
    if (!incident) {
        incident = incident_new(problem, result->table, result->partition, announcer->now);
        incident->owner = g_strdup(result->owner);
    }
    return !incident_absorb(incident, problem, result, announcer->now) ||
           announce_change(announcer, incident, result, error);
}

static bool record_outage(const Announcer *announcer, const TableResult *result, GError **error)
{
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(announcer->store, PROBLEM_UNREACHABLE, result->unreachable, NULL, &incident, error))
        return false;
    if (!incident)
        incident = incident_new(PROBLEM_UNREACHABLE, result->unreachable, NULL, announcer->now);
    incident_update(incident, PROBLEM_UNREACHABLE, MAX(incident->severity, result->severity), result->error,
                    announcer->now);
    return announce_change(announcer, incident, result, error);
}

/* A check that began before the database last failed proves nothing. */
static bool close_outages(const Announcer *announcer, const TableResult *result, GError **error)
{
    const TableResult *good_news = result->severity < SEVERITY_WARNING ? result : NULL;
    g_autoptr(GPtrArray) outages = incidents_holding_up(announcer->store, result->table, error);
    for (guint i = 0; outages && i < outages->len; i++) {
        const Incident *outage = outages->pdata[i];
        if (announcer->now - result->elapsed >= outage->updated_at &&
            !announce_closing(announcer, outage, good_news, NULL, error))
            return false;
    }
    return outages != NULL;
}

/* A table with no partitions is read whole each time, so a good check also settles the days before it. */
static bool close_fixed(const Announcer *announcer, const TableResult *result, GError **error)
{
    const bool whole = result->method && !result->filter[SOURCE] && !result->filter[TARGET];
    g_autoptr(GPtrArray) incidents = incidents_of_table(announcer->store, result->table, error);
    for (guint i = 0; incidents && i < incidents->len; i++) {
        const Incident *incident = incidents->pdata[i];
        const int order = g_strcmp0(incident->partition, result->partition);
        if ((order == 0 || (whole && order < 0)) && incident_is_seen_by(incident, result) &&
            !announce_closing(announcer, incident, result, NULL, error))
            return false;
    }
    return incidents != NULL;
}

bool alerts_record_result(const Config *config, Store *store, const TableResult *result, bool quiet, GError **error)
{
    const Announcer announcer = announcer_for(config, store);
    if (result->status == STATUS_WAITING || result->interrupted)
        return true;
    if (result->status == STATUS_ERROR)
        return quiet || (result->unreachable ? record_outage(&announcer, result, error)
                                             : record_table_problem(&announcer, PROBLEM_ERROR, result, error));
    if (!close_outages(&announcer, result, error))
        return false;
    if (result->severity < SEVERITY_WARNING)
        return close_fixed(&announcer, result, error);
    return quiet || record_table_problem(&announcer, PROBLEM_DATA, result, error);
}

typedef struct {
    Announcer announcer;
    const char *glob;
} Listing;

static GPtrArray *incidents_of_glob(Store *store, const char *glob, GError **error)
{
    g_autoptr(GPtrArray) outages = incidents_holding_up(store, glob, error);
    GPtrArray *incidents = outages ? incidents_of_table(store, glob, error) : NULL;
    if (incidents)
        g_ptr_array_extend_and_steal(incidents, g_steal_pointer(&outages));
    return incidents;
}

static bool close_listing_failures(Store *store, void *context, GError **error)
{
    const Listing *listing = context;
    g_autoptr(GPtrArray) incidents = incidents_of_glob(store, listing->glob, error);
    for (guint i = 0; incidents && i < incidents->len; i++)
        if (!announce_closing(&listing->announcer, incidents->pdata[i], NULL, NULL, error))
            return false;
    return incidents != NULL;
}

bool alerts_record_listing(const Config *config, Store *store, const char *glob, GError **error)
{
    Listing listing = {.announcer = announcer_for(config, store), .glob = glob};
    g_autoptr(GPtrArray) incidents = incidents_of_glob(store, glob, error);
    return incidents && (incidents->len == 0 || store_transact(store, close_listing_failures, &listing, error));
}

typedef struct {
    Announcer announcer;
    const GError *failure;
} SignalsState;

static bool write_signals_state(Store *store, void *context, GError **error)
{
    const SignalsState *state = context;
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(store, PROBLEM_UNREACHABLE, SIGNALS_SUBJECT, NULL, &incident, error))
        return false;
    if (!state->failure)
        return !incident || announce_closing(&state->announcer, incident, NULL, NULL, error);
    if (incident)
        return true;
    incident = incident_new(PROBLEM_UNREACHABLE, SIGNALS_SUBJECT, NULL, state->announcer.now);
    incident_update(incident, PROBLEM_UNREACHABLE, SEVERITY_WARNING, state->failure->message, state->announcer.now);
    return announce_change(&state->announcer, incident, NULL, error);
}

bool alerts_record_signals(const Config *config, Store *store, const GError *failure, GError **error)
{
    g_autoptr(Incident) incident = NULL;
    if (error_is(failure, ERROR_INTERRUPTED))
        return true;
    if (!incident_find(store, PROBLEM_UNREACHABLE, SIGNALS_SUBJECT, NULL, &incident, error))
        return false;
    SignalsState state = {.announcer = announcer_for(config, store), .failure = failure};
    return (incident != NULL) == (failure != NULL) || store_transact(store, write_signals_state, &state, error);
}

bool alerts_record_sync_problem(const Config *config, Store *store, const TableSpec *table, Partition partition,
                                SyncProblem problem, const char *detail, GError **error)
{
    const Announcer announcer = announcer_for(config, store);
    g_autoptr(TableResult) result = result_new(table, &partition);
    result->status = STATUS_WAITING;
    result->severity = severity_of_failure(table->level);
    result->error = g_strdup(detail);
    return record_table_problem(&announcer, problem == SYNC_PROBLEM_FAILED ? PROBLEM_SYNC_FAILED : PROBLEM_SYNC_LATE,
                                result, error);
}

bool alerts_record_acceptance(Store *store, const char *table, const char *partition, const char *person,
                              GError **error)
{
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(store, PROBLEM_DATA, table, partition, &incident, error))
        return false;
    if (!incident)
        return true;
    incident_acknowledge(incident, person, clock_now());
    return incident_save(store, incident, error);
}

bool alerts_need_whole_check(Store *store, const char *table, const char *partition, bool *needed, GError **error)
{
    g_autoptr(Incident) incident = NULL;
    const bool found = incident_find(store, PROBLEM_DATA, table, partition, &incident, error);
    *needed = incident && incident->evidence != EVIDENCE_NONE;
    return found;
}
