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

bool incident_is_seen_by(const Incident *incident, const TableResult *result)
{
    if (result->status == STATUS_ERROR || by_method(result, "schema"))
        return false;
    if (by_method(result, "signal"))
        return incident->evidence != EVIDENCE_SOURCE;
    return result->level >= incident->level && (result->sampled >= 1 || incident->evidence == EVIDENCE_NONE);
}

/* The lowest level at which a check meets the same problem. */
static Level level_to_see(Problem problem, const TableResult *result)
{
    if (problem == PROBLEM_ERROR)
        return result->level;
    if (problem != PROBLEM_DATA)
        return 0;
    const bool by_rows = by_method(result, "stream") || by_method(result, "pushdown");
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
    const bool supersedes = problem == PROBLEM_DATA && incident_is_seen_by(incident, result);
    if (incident->problem == PROBLEM_DATA && !supersedes && result->severity <= incident->severity)
        return false;

    if (supersedes && incident->evidence == EVIDENCE_NONE)
        incident->level = 0;
    incident->level = MAX(incident->level, level_to_see(problem, result));
    if (problem == PROBLEM_DATA && result->status == STATUS_DIFFER)
        incident->evidence = MAX(incident->evidence, by_method(result, "signal") ? EVIDENCE_SIGNAL : EVIDENCE_SOURCE);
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
    alert->level = incident->level;
    alert->opened_at = incident->opened_at;
    if (!problem_is_of_table(incident->problem) && event != EVENT_RESOLVED)
        alert->text = g_strdup(incident->detail);
    return alert;
}

int64_t incident_reminder_at(const Incident *incident, Severity severity, const Channel *channel,
                             const NotificationState *told, int64_t now)
{
    const bool pressing = severity == SEVERITY_CRITICAL && incident->acknowledged_at == 0;
    if (channel->repeat == 0 || told->last == SEVERITY_NONE || !(pressing || channel->type->needs_renewal))
        return 0;
    return (told->at != 0 ? told->at : now) + channel->repeat;
}

AlertEvent incident_news(const Incident *incident, Severity severity, const Channel *channel,
                         const NotificationState *told, int64_t now)
{
    /* Wrong data is news even to those who heard that the sync was late, or that a check failed. */
    const Severity known = incident->problem == PROBLEM_DATA ? told->worst_of_data : told->worst;
    if (severity > known)
        return told->last == SEVERITY_NONE ? EVENT_OPENED : EVENT_WORSENED;
    const int64_t due = incident_reminder_at(incident, severity, channel, told, now);
    return due != 0 && due <= now ? EVENT_REMINDER : EVENTS;
}
