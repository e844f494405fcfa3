/* One piece of news for one channel. It owns all that it points to. */
#pragma once

#include "checks/model/result_json.h"

typedef enum {
    EVENT_OPENED,
    EVENT_WORSENED,
    EVENT_UPDATED, /* it is less severe, or its problem is another */
    EVENT_REMINDER,
    EVENT_RESOLVED,
    EVENT_TEXT,
    EVENT_TEST,
    EVENTS,
} AlertEvent;

typedef enum {
    PROBLEM_DATA,  /* a check ran, and found something */
    PROBLEM_ERROR, /* a check could not run */
    PROBLEM_SYNC_FAILED,
    PROBLEM_SYNC_LATE,
    PROBLEM_UNREACHABLE, /* a database is down */
    PROBLEM_CHANNEL,     /* a channel keeps refusing */
    PROBLEMS,
} Problem;

/* Why a channel will hear no more of an incident. */
typedef enum {
    RESOLUTION_RECOVERED,
    RESOLUTION_CLOSED,     /* by a person */
    RESOLUTION_EXPIRED,    /* an outage whose hosts have all stopped reporting */
    RESOLUTION_DOWNGRADED, /* still open, but below the channel's severity */
    RESOLUTION_REROUTED,   /* still open, but outside the channel's tables, owners or levels */
    RESOLUTIONS,
} Resolution;

/* What an incident calls the Redis that holds the signals, in place of a connection's name. */
#define SIGNALS_SUBJECT "signals"

typedef struct {
    AlertEvent event;
    Resolution resolution; /* of EVENT_RESOLVED */
    Problem problem;
    Severity severity;  /* of EVENT_RESOLVED: the one that the channel was told */
    Severity previous;  /* what the channel was told before */
    char *incident;     /* the incident's key; NULL for a text */
    char *matter;       /* the key that it shares with other incidents, or NULL: see Incident */
    char *recurs_since; /* likewise */
    char *subject;      /* the table, connection or channel; a text's title */
    char *partition;    /* or NULL */
    char *owner;        /* or NULL */
    char *text;  /* a text's body, why a channel or database fails, or who closed the incident by hand; else NULL */
    Level level; /* that a check needs to close the incident; 0 for any */
    int64_t revision;   /* the incident's; it is kept beside the alert's text, and not in it */
    GPtrArray *results; /* TableResult: the table's, or those of the tables that a database holds up */
    int64_t opened_at;  /* Unix microseconds */
    int64_t created_at;
} Alert;

Alert *alert_new(AlertEvent event, const char *subject, int64_t created_at);
void alert_free(Alert *alert);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Alert, alert_free)
GPtrArray *alerts_new(void);

/* As the outbox stores it: JSON, with no row's value. */
char *alert_to_text(const Alert *alert);

/* Never NULL: what cannot be read becomes a text that says so. */
Alert *alert_from_text(const char *text);

/* The result of an alert about one table, else NULL. */
const TableResult *alert_result(const Alert *alert);

/* The key of its matter, which for an incident on its own is the incident's. */
const char *alert_matter(const Alert *alert);

/* Which day of a fault that recurs this is, counting from 1; 0 if it does not recur, or is from before the first. */
int64_t alert_day(const Alert *alert);

bool alert_is_firing(const Alert *alert);
bool alert_is_urgent(const Alert *alert);  /* firing, and critical */
bool alert_is_ongoing(const Alert *alert); /* of a fault that recurs, and that the channel knows of */
bool problem_is_of_table(Problem problem);
bool problem_is_of_sync(Problem problem);

const char *event_name(AlertEvent event);
const char *problem_name(Problem problem);
const char *resolution_name(Resolution resolution);
AlertEvent event_named(const char *name);
Problem problem_named(const char *name);
