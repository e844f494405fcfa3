#include "alerting/incident.h"

#include "alerting/quality.h"

Incident *incident_new(Problem problem, const char *subject, const char *partition, int64_t now)
{
    Incident *incident = g_new0(Incident, 1);
    incident->id = g_uuid_string_random();
    incident->problem = problem;
    incident->subject = g_strdup(subject);
    incident->partition = g_strdup(partition);
    incident->quality_faults = g_ptr_array_new_with_free_func(g_free);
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
    g_free(incident->closed_by);
    g_free(incident->matter);
    g_free(incident->recurs_since);
    g_ptr_array_unref(incident->quality_faults);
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
    const bool needs_values = result->status == STATUS_DIFFER || result_find_cause(result, "column_emptied") ||
                              result_find_cause(result, "frozen");
    return by_rows && needs_values ? result->level : LEVEL_L1;
}

static void replace_text(char **field, const char *text)
{
    g_free(*field);
    *field = g_strdup(text);
}

void incident_update(Incident *incident, Problem problem, Severity severity, const char *detail, int64_t now)
{
    if (severity > incident->severity || (problem == PROBLEM_DATA && incident->problem != PROBLEM_DATA))
        incident_acknowledge(incident, NULL, 0);
    incident->problem = problem;
    incident->severity = severity;
    incident->worst_severity = MAX(incident->worst_severity, severity);
    incident->updated_at = now;
    replace_text(&incident->detail, detail);
}

static bool has_fault(const Incident *incident, const char *name)
{
    return g_ptr_array_find_with_equal_func(incident->quality_faults, name, g_str_equal, NULL);
}

static bool is_about_rule(const Incident *incident, const RuleResult *rule)
{
    g_autofree char *name = rule_fault_name(rule);
    return has_fault(incident, name);
}

/* An error may have been that of any rule. */
bool incident_is_covered_by(const Incident *incident, const TableResult *result)
{
    for (guint i = 0; i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (rule->status == RULE_WAITING && (incident->problem == PROBLEM_ERROR || is_about_rule(incident, rule)))
            return false;
    }
    return coverage_supersedes(coverage_of(result), incident->coverage);
}

/* So far the sides had matched, and only their data was wrong. */
static bool begins_to_differ(const Incident *incident, const TableResult *result)
{
    return incident->quality_faults->len > 0 && incident->coverage.sample <= 0 && result->status == STATUS_DIFFER &&
           result_severity_without_rules(result) >= SEVERITY_WARNING;
}

static void add_quality_faults(Incident *incident, const TableResult *result)
{
    g_autoptr(GPtrArray) faults = result_quality_faults(result);
    for (guint i = 0; i < faults->len; i++)
        if (!has_fault(incident, faults->pdata[i]))
            g_ptr_array_add(incident->quality_faults, g_strdup(faults->pdata[i]));
}

static void mark_as_news(Incident *incident, int64_t now)
{
    incident->revision++;
    incident_set_matter(incident, NULL, NULL);
    incident->updated_at = now;
    incident_acknowledge(incident, NULL, 0);
}

bool incident_merge_rules(Incident *incident, const TableResult *result, TableResult *known, int64_t now)
{
    bool merged = false;
    for (guint i = 0; i < result->rules->len; i++) {
        const RuleResult *rule = result->rules->pdata[i];
        if (rule->status != RULE_BROKEN || rule->severity < SEVERITY_WARNING || is_about_rule(incident, rule))
            continue;
        known->severity_before_rules = result_severity_without_rules(known);
        g_ptr_array_remove(known->rules, (RuleResult *)result_find_rule(known, rule->name));
        RuleResult *copy = rule_results_add(known->rules, rule->name, rule->kind);
        copy->status = rule->status;
        copy->severity = rule->severity;
        copy->origin = rule->origin;
        copy->failing = rule->failing;
        copy->rows = rule->rows;
        copy->message = g_strdup(rule->message);
        result_raise(known, rule->severity, "%s", rule->message);
        g_ptr_array_add(incident->quality_faults, rule_fault_name(rule));
        merged = true;
    }
    if (merged)
        mark_as_news(incident, now);
    return merged;
}

bool incident_absorb(Incident *incident, Problem problem, const TableResult *result, int64_t now)
{
    const bool supersedes = problem == PROBLEM_DATA && incident_is_covered_by(incident, result);
    const bool is_news =
        result_has_other_quality_fault(result, incident->quality_faults) || begins_to_differ(incident, result);
    const bool is_worse = result->severity > incident->severity || (is_news && result->severity == incident->severity);
    if (incident->problem == PROBLEM_DATA && !supersedes && !is_worse)
        return false;

    if (is_news)
        mark_as_news(incident, now);
    if (supersedes)
        g_ptr_array_set_size(incident->quality_faults, 0);
    add_quality_faults(incident, result);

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

void incident_set_matter(Incident *incident, const char *matter, const char *recurs_since)
{
    replace_text(&incident->matter, matter);
    replace_text(&incident->recurs_since, recurs_since);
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
    alert->matter = g_strdup(incident->matter);
    alert->recurs_since = g_strdup(incident->recurs_since);
    alert->partition = g_strdup(incident->partition);
    alert->owner = g_strdup(incident->owner);
    alert->level = incident->coverage.level;
    alert->revision = incident->revision;
    alert->opened_at = incident->opened_at;
    if (!problem_is_of_table(incident->problem) && event != EVENT_RESOLVED)
        alert->text = g_strdup(incident->detail);
    return alert;
}
