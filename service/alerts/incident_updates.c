#include "service/alerts/incident_updates.h"

#include "alerting/quality.h"
#include "common/clock.h"
#include "common/json_util.h"
#include "service/alerts/matters.h"
#include "service/alerts/outages.h"
#include "service/history/acceptances.h"
#include "service/history/partitions.h"

/* How often a tick that still cannot read the signals writes that down. */
#define SIGNALS_FAILURE_RENEWAL (10 * G_TIME_SPAN_MINUTE)

/* A check that says less than the incident's own result may still be the first to find a rule broken. */
static bool record_further_rules(const Announcer *announcer, Incident *incident, const TableResult *result,
                                 GError **error)
{
    if (!result_has_other_quality_fault(result, incident->quality_faults))
        return true;
    g_autoptr(GPtrArray) results = incident_results(announcer->store, incident->id, error);
    if (!results)
        return false;
    TableResult *known = results->len > 0 ? results->pdata[0] : NULL;
    if (!known || !incident_merge_rules(incident, result, known, announcer->now))
        return true;
    return announce_change(announcer, incident, known, error);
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
    const Problem problem_before = incident->problem;
    const Severity severity_before = incident->severity;
    if (!incident_absorb(incident, problem, result, announcer->now))
        return record_further_rules(announcer, incident, result, error);
    const bool begins = severity_before == SEVERITY_NONE || problem != problem_before;
    if (begins && !matter_join_recurring(announcer, incident, result, error))
        return false;
    if (!begins && incident->severity != severity_before)
        incident_set_matter(incident, NULL, NULL);
    if (!announce_change(announcer, incident, result, error))
        return false;
    const bool of_glob_listing = !result->partition;
    if (!of_glob_listing)
        return true;
    return outage_note_failure(announcer, incident, error);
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
    if (!announce_change(announcer, incident, result, error))
        return false;
    return outage_note_failure(announcer, incident, error);
}

static bool close_outages(const Announcer *announcer, const TableResult *result, GError **error)
{
    const TableResult *good_news = result->severity < SEVERITY_WARNING ? result : NULL;
    g_autoptr(GPtrArray) outages = incidents_holding_up(announcer->store, result->table, error);
    for (guint i = 0; outages && i < outages->len; i++)
        if (!outage_note_success(announcer, outages->pdata[i], announcer->now - result->elapsed, good_news, error))
            return false;
    return outages != NULL;
}

/* True of a mistyped date, and of one that a wrong clock gave. */
static bool has_not_begun(const Announcer *announcer, const char *label)
{
    Partition partition;
    if (!label || !partition_parse(label, &partition, NULL))
        return false;
    return partition_start(partition, announcer->config->timezone) * G_USEC_PER_SEC > announcer->now + MAX_CLOCK_SKEW;
}

static bool read_whole_table(const TableResult *result)
{
    return result->method && !result->filter[SOURCE] && !result->filter[TARGET];
}

/*
 * A table with no partitions is read whole each time, so a good check also speaks for the days before it. If it
 * excused no row as in flight, it speaks too for a check that was filed under a day that has not begun.
 */
static bool speaks_for(const Announcer *announcer, const TableResult *result, const Incident *incident)
{
    const int order = g_strcmp0(incident->partition, result->partition);
    if (order == 0)
        return true;
    if (!read_whole_table(result) || has_not_begun(announcer, result->partition))
        return false;
    const bool of_check = incident->problem == PROBLEM_DATA || incident->problem == PROBLEM_ERROR;
    return order < 0 || (of_check && result->rows.in_flight <= 0 && has_not_begun(announcer, incident->partition));
}

/* The open incidents that speaks_for() might accept. A backfill may have thousands of others. */
static GPtrArray *incidents_in_reach(const Announcer *announcer, const TableResult *result, GError **error)
{
    if (!read_whole_table(result) || has_not_begun(announcer, result->partition))
        return incidents_of_partition(announcer->store, result->table, result->partition, error);
    char today[PARTITION_LABEL_SIZE];
    partition_label(partition_containing(GRAIN_DAY, announcer->now / G_USEC_PER_SEC, announcer->config->timezone),
                    today);
    const char *after = g_strcmp0(result->partition, today) > 0 ? result->partition : today;
    return incidents_of_table_outside(announcer->store, result->table, result->partition, after, error);
}

/*
 * Rules run at every level, so a shallow pass covers them. But it is set aside where a full verdict stands, and people
 * must not hear of a recovery while that verdict keeps the gate closed.
 */
static bool was_set_aside(Store *store, const Incident *incident, const TableResult *result, bool *set_aside,
                          GError **error)
{
    *set_aside = false;
    Partition partition;
    if (incident->quality_faults->len == 0 || !partition_parse(result->partition, &partition, NULL))
        return true;
    if (!g_str_equal(incident->partition, result->partition))
        return true;
    PartitionState state;
    if (!partitions_read(store, result->table, partition, &state, error))
        return false;
    *set_aside = state.verdict.severity >= SEVERITY_WARNING;
    return true;
}

static bool close_fixed(const Announcer *announcer, const TableResult *result, GError **error)
{
    g_autoptr(GPtrArray) incidents = incidents_in_reach(announcer, result, error);
    if (!incidents)
        return false;
    g_autofree const Incident **fixed = g_new(const Incident *, incidents->len);
    g_autofree IncidentEnd *ends = g_new(IncidentEnd, incidents->len);
    guint count = 0;
    for (guint i = 0; i < incidents->len; i++) {
        const Incident *incident = incidents->pdata[i];
        if (!speaks_for(announcer, result, incident) || !incident_is_covered_by(incident, result))
            continue;
        bool set_aside = false;
        if (!was_set_aside(announcer->store, incident, result, &set_aside, error))
            return false;
        if (set_aside)
            continue;
        fixed[count] = incident;
        ends[count++] = (IncidentEnd){.resolution = RESOLUTION_RECOVERED, .result = result};
    }
    return announce_ends(announcer, fixed, ends, count, error);
}

bool alerts_record_result(const Config *config, Store *store, const TableResult *result, bool quiet, GError **error)
{
    const Announcer announcer = announcer_new(config, store);
    if (result->status == STATUS_WAITING || result->interrupted)
        return true;
    if (result->status == STATUS_ERROR && quiet)
        return true;
    if (result->status == STATUS_ERROR && result->unreachable)
        return record_outage(&announcer, result, error);
    if (result->status == STATUS_ERROR)
        return record_table_problem(&announcer, PROBLEM_ERROR, result, error);
    if (!close_outages(&announcer, result, error))
        return false;
    if (result->severity < SEVERITY_WARNING)
        return close_fixed(&announcer, result, error);
    if (quiet)
        return true;
    return record_table_problem(&announcer, PROBLEM_DATA, result, error);
}

typedef struct {
    Announcer announcer;
    const char *glob;
} ListedGlob;

static GPtrArray *incidents_of_glob(Store *store, const char *glob, GError **error)
{
    g_autoptr(GPtrArray) outages = incidents_holding_up(store, glob, error);
    GPtrArray *incidents = outages ? incidents_of_table(store, glob, error) : NULL;
    if (incidents)
        g_ptr_array_extend_and_steal(incidents, g_steal_pointer(&outages));
    return incidents;
}

static bool write_listing(Store *store, void *context, GError **error)
{
    const ListedGlob *listed = context;
    g_autoptr(GPtrArray) incidents = incidents_of_glob(store, listed->glob, error);
    for (guint i = 0; incidents && i < incidents->len; i++)
        if (!outage_note_success(&listed->announcer, incidents->pdata[i], listed->announcer.now, NULL, error))
            return false;
    return incidents != NULL;
}

bool alerts_record_listing(const Config *config, Store *store, const char *glob, GError **error)
{
    ListedGlob listed = {.announcer = announcer_new(config, store), .glob = glob};
    g_autoptr(GPtrArray) incidents = incidents_of_glob(store, glob, error);
    if (!incidents)
        return false;
    if (incidents->len == 0)
        return true;
    return store_transact(store, write_listing, &listed, error);
}

typedef struct {
    Announcer announcer;
    const GError *failure;
} SignalsState;

static bool write_signals_state(Store *store, void *context, GError **error)
{
    const SignalsState *state = context;
    const Announcer *announcer = &state->announcer;
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(store, PROBLEM_UNREACHABLE, SIGNALS_SUBJECT, NULL, &incident, error))
        return false;
    if (!state->failure)
        return !incident || outage_note_success(announcer, incident, announcer->now, NULL, error);
    if (!incident) {
        incident = incident_new(PROBLEM_UNREACHABLE, SIGNALS_SUBJECT, NULL, announcer->now);
        incident_update(incident, PROBLEM_UNREACHABLE, SEVERITY_WARNING, state->failure->message, announcer->now);
        if (!announce_change(announcer, incident, NULL, error))
            return false;
    }
    return outage_note_failure(announcer, incident, error);
}

static bool is_already_recorded(const SignalsState *state, const Incident *incident, OutageState outage)
{
    if (state->failure)
        return ABS(state->announcer.now - outage.own_failure_at) < SIGNALS_FAILURE_RENEWAL;
    return !incident || (outage.own_failure_at == 0 && outage.seen_by_others);
}

bool alerts_record_signals(const Config *config, Store *store, const GError *failure, GError **error)
{
    if (error_is(failure, ERROR_INTERRUPTED))
        return true;
    SignalsState state = {.announcer = announcer_new(config, store), .failure = failure};
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(store, PROBLEM_UNREACHABLE, SIGNALS_SUBJECT, NULL, &incident, error))
        return false;
    OutageState outage = {0};
    if (incident && !outage_read_state(&state.announcer, incident, &outage, error))
        return false;
    if (is_already_recorded(&state, incident, outage))
        return true;
    return store_transact(store, write_signals_state, &state, error);
}

bool alerts_record_sync_problem(const Config *config, Store *store, const TableResult *result, SyncProblem problem,
                                GError **error)
{
    const Announcer announcer = announcer_new(config, store);
    g_autoptr(json_t) object = result_to_json(result, DETAIL_NO_ROW_VALUES);
    g_autoptr(TableResult) told = result_from_json(object);
    told->error = g_ptr_array_steal_index(told->findings, 0);
    return record_table_problem(&announcer, problem == SYNC_PROBLEM_FAILED ? PROBLEM_SYNC_FAILED : PROBLEM_SYNC_LATE,
                                told, error);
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

bool alerts_record_unaccepted(const Config *config, Store *store, const TableResult *result, GError **error)
{
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(store, PROBLEM_DATA, result->table, result->partition, &incident, error))
        return false;
    if (!incident || !incident->acknowledged_at)
        return true;
    int64_t accepted_at = 0;
    if (!acceptances_last_time(store, result->table, result->partition, &accepted_at, error))
        return false;
    if (accepted_at < incident->acknowledged_at)
        return true; /* `ack` stopped the reminders, not `accept` */
    incident_acknowledge(incident, NULL, 0);
    const Announcer announcer = announcer_new(config, store);
    return announce_again(&announcer, incident, result, error);
}

bool alerts_level_to_close(Store *store, const char *table, const char *partition, Level *level, GError **error)
{
    g_autoptr(Incident) incident = NULL;
    const bool found = incident_find(store, PROBLEM_DATA, table, partition, &incident, error);
    *level = incident ? incident->coverage.level : 0;
    return found;
}

bool alerts_need_whole_check(Store *store, const char *table, const char *partition, bool *needed, GError **error)
{
    g_autoptr(Incident) incident = NULL;
    const bool found = incident_find(store, PROBLEM_DATA, table, partition, &incident, error);
    *needed = incident && incident->coverage.sample > 0;
    return found;
}
