#include "alerting/incident.h"

Incident *incident_new(Problem problem, const char *subject, const char *partition, int64_t now)
{
    Incident *incident = g_new0(Incident, 1);
    incident->id = g_uuid_string_random();
    incident->problem = problem;
    incident->subject = g_strdup(subject);
    incident->partition = g_strdup(partition);
    incident->opened_at = incident->updated_at = now;
    return incident;
}

void incident_free(Incident *incident)
{
    if (!incident)
        return;
    g_free(incident->id);
    g_free(incident->subject);
    g_free(incident->partition);
    g_free(incident->owner);
    g_free(incident->cause);
    g_free(incident->detail);
    g_free(incident->acknowledged_by);
    g_free(incident);
}

static bool by_method(const TableResult *result, const char *method)
{
    return g_strcmp0(result->method, method) == 0;
}

/* The lowest level at which a check would find the same problem, or for an error at most the table's; 0 for any. */
static Level level_to_see(Problem problem, const TableResult *result)
{
    if (problem == PROBLEM_ERROR)
        return MIN(result->level, result->configured_level);
    if (problem != PROBLEM_DATA)
        return 0;
    const bool by_rows = by_method(result, "stream") || by_method(result, "pushdown") || by_method(result, "mixed") ||
                         by_method(result, "history");
    return by_rows && result->status == STATUS_DIFFER ? result->level : LEVEL_L1;
}

static void replace_text(char **field, const char *text)
{
    g_free(*field);
    *field = g_strdup(text);
}

void incident_update(Incident *incident, Problem problem, Severity severity, const char *detail, int64_t now)
{
    if (severity > incident->severity || (problem == PROBLEM_DATA && incident->problem != PROBLEM_DATA)) {
        incident->acknowledged_at = 0;
        replace_text(&incident->acknowledged_by, NULL);
    }
    incident->problem = problem;
    incident->severity = severity;
    incident->worst_severity = MAX(incident->worst_severity, severity);
    incident->updated_at = now;
    replace_text(&incident->detail, detail);
}

bool incident_absorb(Incident *incident, Problem problem, const TableResult *result, int64_t now)
{
    const Coverage found_by = coverage_of(result);
    const bool supersedes = problem == PROBLEM_DATA && coverage_supersedes(found_by, incident->coverage);
    if (incident->problem == PROBLEM_DATA && !supersedes && result->severity <= incident->severity)
        return false;

    Coverage *needed = &incident->coverage;
    if (supersedes && needed->sample <= 0)
        needed->level = 0;
    needed->level = MAX(needed->level, level_to_see(problem, result));
    if (problem == PROBLEM_DATA && result->status == STATUS_DIFFER) {
        needed->sample = 1;
        needed->read_source = needed->read_source || !by_method(result, "signal");
    }
    if (result->causes->len > 0 || supersedes)
        replace_text(&incident->cause, result->causes->len > 0 ? ((Cause *)result->causes->pdata[0])->code : NULL);
    const char *finding = result->findings->len > 0 ? result->findings->pdata[0] : NULL;
    incident_update(incident, problem, result->severity, result->error ? result->error : finding, now);
    return true;
}

void incident_acknowledge(Incident *incident, const char *person, int64_t now)
{
    incident->acknowledged_at = now;
    replace_text(&incident->acknowledged_by, person);
}

Alert *incident_alert(const Incident *incident, AlertEvent event, Severity severity, int64_t now)
{
    Alert *alert = alert_new(event, incident->subject, now);
    alert->problem = incident->problem;
    alert->severity = severity;
    alert->incident = g_strdup(incident->id);
    alert->partition = g_strdup(incident->partition);
    alert->owner = g_strdup(incident->owner);
    alert->level = incident->coverage.level;
    alert->opened_at = incident->opened_at;
    if (!problem_is_of_table(incident->problem) && event != EVENT_RESOLVED)
        alert->text = g_strdup(incident->detail);
    return alert;
}
