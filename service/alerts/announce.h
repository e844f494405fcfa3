/* Queueing what each channel should hear of an incident. */
#pragma once

#include "service/config/config.h"
#include "service/history/incidents.h"

typedef struct {
    const Config *config;
    Store *store;
    int64_t now;
} Announcer;

Announcer announcer_new(const Config *config, Store *store);

/* Saves the incident and queues what is new or worse. `result` is what just came in, or NULL. In a transaction. */
MUST_CHECK bool announce_change(const Announcer *announcer, Incident *incident, const TableResult *result,
                                GError **error);

/* Saves the incident, and reminds its channels at once, with `result`. In a transaction. */
MUST_CHECK bool announce_again(const Announcer *announcer, Incident *incident, const TableResult *result,
                               GError **error);

/* Queues all else that this config's channels are owed. Outside a transaction; it only reads if nothing is due. */
MUST_CHECK bool announce_overdue(const Announcer *announcer, GError **error);

typedef struct {
    Resolution resolution;
    const TableResult *result; /* for the alert to show, or NULL */
    const char *person;        /* for RESOLUTION_CLOSED */
} IncidentEnd;

/* Closes the incident, and tells every channel that was told of it, on whichever host. In a transaction. */
MUST_CHECK bool announce_end(const Announcer *announcer, const Incident *incident, IncidentEnd end, GError **error);

/* The same for `count` incidents, each with its own end, in as few round trips as for one. */
MUST_CHECK bool announce_ends(const Announcer *announcer, const Incident *const *incidents, const IncidentEnd *ends,
                              guint count, GError **error);
