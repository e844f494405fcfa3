/* Something that is wrong, from when it is found until it is fixed, and the rules for telling a channel of it. */
#pragma once

#include "alerting/channel.h"

/* What the target was found to differ from. */
typedef enum { EVIDENCE_NONE, EVIDENCE_SIGNAL, EVIDENCE_SOURCE } Evidence;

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
    Level level; /* that a check needs to close it; 0 for any */
    Evidence evidence;
    int64_t opened_at;
    int64_t updated_at;
    int64_t acknowledged_at;
    char *acknowledged_by;
    int64_t review_at; /* when a reminder may fall due, or a silence ends */
} Incident;

Incident *incident_new(Problem problem, const char *subject, const char *partition, int64_t now);
void incident_free(Incident *incident);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Incident, incident_free)

/* Whether the check that gave `result` would have found all that the incident rests on. */
bool incident_is_seen_by(const Incident *incident, const TableResult *result);

/* Takes in more bad news of a table. False if that says less than what is known, and changes nothing. */
bool incident_absorb(Incident *incident, Problem problem, const TableResult *result, int64_t now);

/* Sets the state. A turn for the worse withdraws an acknowledgement. */
void incident_update(Incident *incident, Problem problem, Severity severity, const char *detail, int64_t now);

void incident_acknowledge(Incident *incident, const char *person, int64_t now);

/* An alert with the incident's identity, and no results yet. */
Alert *incident_alert(const Incident *incident, AlertEvent event, Severity severity, int64_t now);

/* What one channel has been told of one incident. All zero if nothing. */
typedef struct {
    Severity last;
    Severity worst;
    Severity worst_of_data;
    int64_t at; /* when the last alert was delivered; 0 while it waits */
} NotificationState;

/* EVENT_OPENED, EVENT_WORSENED or EVENT_REMINDER; EVENTS if there is nothing to say. */
AlertEvent incident_news(const Incident *incident, Severity severity, const Channel *channel,
                         const NotificationState *told, int64_t now);

/* When the channel is next due a reminder; 0 for never. */
int64_t incident_reminder_at(const Incident *incident, Severity severity, const Channel *channel,
                             const NotificationState *told, int64_t now);
