/* Queueing what each channel should hear of an incident. All of it runs inside a transaction. */
#pragma once

#include "service/history/incidents.h"

typedef struct {
    const GPtrArray *channels; /* Channel; may be NULL */
    Store *store;
    int64_t now;
} Announcer;

/* Saves the incident, and tells those to whom it is news. `result` is what just came in; NULL if no table's. */
MUST_CHECK bool announce_change(const Announcer *announcer, Incident *incident, const TableResult *result,
                                GError **error);

/* Queues the reminders that are due, and what a silence that has ended held back. */
MUST_CHECK bool announce_overdue(const Announcer *announcer, GError **error);

/* Closes the incident and tells whoever was told of it. `result` is what fixed it, `person` who closed it, or NULL. */
MUST_CHECK bool announce_closing(const Announcer *announcer, const Incident *incident, const TableResult *result,
                                 const char *person, GError **error);
