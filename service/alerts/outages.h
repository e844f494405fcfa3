/*
 * A database, Redis or a glob's listing may fail from one host and work from another. So such an incident lists the
 * hosts that see it, and a success speaks only for its own host. The incident ends when the list is empty. A host that
 * has not met the failure for OUTAGE_EXPIRY is taken off the list by the others, since it may be gone for good.
 */
#pragma once

#include "service/alerts/announce.h"

/* A little over a day, so that a host that checks once a night stays on the list. */
#define OUTAGE_EXPIRY (26 * G_TIME_SPAN_HOUR)

/* This host has just met the failure. The incident must have been saved. In a transaction. */
MUST_CHECK bool outage_note_failure(const Announcer *announcer, const Incident *incident, GError **error);

/* Something that this host began at `began_at` has worked. `result` is for the alert, or NULL. In a transaction. */
MUST_CHECK bool outage_note_success(const Announcer *announcer, const Incident *incident, int64_t began_at,
                                    const TableResult *result, GError **error);

typedef struct {
    int64_t own_failure_at; /* 0 if this host is not on the list */
    bool seen_by_others;    /* that have not expired */
} OutageState;

/* For a caller that would rather not write when nothing has changed. */
MUST_CHECK bool outage_read_state(const Announcer *announcer, const Incident *incident, OutageState *state,
                                  GError **error);

/* Takes expired hosts off every list. Outside a transaction; it only reads if there are none. */
MUST_CHECK bool outages_expire(const Announcer *announcer, GError **error);
