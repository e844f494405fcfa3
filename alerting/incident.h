/* Something that is wrong, from when it is found until it is fixed. */
#pragma once

#include "alerting/alert.h"
#include "checks/model/coverage.h"

/* It owns its strings. Times are Unix microseconds, and 0 for none. */
typedef struct {
    char *id;
    Problem problem;
    char *subject;   /* the table, connection or channel */
    char *partition; /* or NULL */
    char *owner;     /* as it was when the incident opened, since it is part of its identity in Alertmanager */
    char *cause;     /* the likeliest code, or NULL */
    char *detail;    /* the error or the worst finding */
    Severity severity;
    Severity worst_severity;
    Coverage coverage; /* that a check must supersede to close it; its sample is 0 unless rows were found to differ */
    GPtrArray *quality_faults; /* the names of those that stand: see quality.h */
    int64_t revision;          /* grows when a further fault is found, which is news even at the same severity */
    int64_t opened_at;
    int64_t updated_at;
    int64_t acknowledged_at;
    char *acknowledged_by;
    int64_t closed_at; /* this and closed_by are read only where closed incidents are */
    char *closed_by;   /* NULL unless a person closed it */
    int64_t review_at; /* when a reminder may fall due, or a silence ends */

    /*
     * The key of the matter that it is told as part of, or NULL. That of a fault that recurs is the id of the first
     * incident, which itself has none; `recurs_since` is that incident's partition.
     */
    char *matter;
    char *recurs_since;
    bool recurs_later; /* read for a review only: a later partition continues it, and does the reminding */
} Incident;

Incident *incident_new(Problem problem, const char *subject, const char *partition, int64_t now);
void incident_free(Incident *incident);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Incident, incident_free)

/* Adds a further bad result of the table. False, with nothing changed, if it says less than what is known. */
bool incident_absorb(Incident *incident, Problem problem, const TableResult *result, int64_t now);

/*
 * For a result that incident_absorb() refused: adds the rules that only it shows to be broken to the incident, and to
 * `known`, the result that the incident rests on. False if there are none.
 */
bool incident_merge_rules(Incident *incident, const TableResult *result, TableResult *known, int64_t now);

/* Whether the check could have seen all that is wrong, so that its pass would close the incident. */
bool incident_is_covered_by(const Incident *incident, const TableResult *result);

/* Sets the problem, severity and detail. If that is worse, any acknowledgement is withdrawn. */
void incident_update(Incident *incident, Problem problem, Severity severity, const char *detail, int64_t now);

void incident_set_matter(Incident *incident, const char *matter, const char *recurs_since);
void incident_acknowledge(Incident *incident, const char *person, int64_t now);

/* An alert with the incident's identity, and no results yet. */
Alert *incident_alert(const Incident *incident, AlertEvent event, Severity severity, int64_t now);
