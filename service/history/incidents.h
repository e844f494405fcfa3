/* Incidents, and the results that they rest on. */
#pragma once

#include "alerting/incident.h"
#include "service/history/store.h"

/* Each of these gives an array of open Incident, or NULL on failure. */
GPtrArray *incidents_open(Store *store, GError **error); /* worst first, then newest */
GPtrArray *incidents_to_review(Store *store, int64_t now, GError **error);
GPtrArray *incidents_of_table(Store *store, const char *table, GError **error);
GPtrArray *incidents_holding_up(Store *store, const char *table, GError **error); /* those of connections */

/* The open incident with that subject, of the kind that `problem` belongs to. `*incident` is NULL if there is none. */
MUST_CHECK bool incident_find(Store *store, Problem problem, const char *subject, const char *partition,
                              Incident **incident, GError **error);

/* Inserts or updates. */
MUST_CHECK bool incident_save(Store *store, const Incident *incident, GError **error);
MUST_CHECK bool incident_save_result(Store *store, const Incident *incident, const TableResult *result, GError **error);

/* TableResult, without row values. */
GPtrArray *incident_results(Store *store, const char *id, GError **error);

/* `person` is NULL if it was fixed. */
MUST_CHECK bool incident_mark_closed(Store *store, const Incident *incident, const char *person, int64_t now,
                                     GError **error);

MUST_CHECK bool incidents_review_all(Store *store, int64_t now, GError **error);
MUST_CHECK bool incidents_count_open(Store *store, Severity severity, int64_t *count, GError **error);
MUST_CHECK bool incidents_prune(Store *store, int64_t before, GError **error);
