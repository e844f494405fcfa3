/* Incidents, and the results that they rest on. */
#pragma once

#include "alerting/incident.h"
#include "service/history/store.h"

/* One config on one host. Each has channels of its own, and so its own reminders to keep. */
typedef struct {
    const char *name;
    const char *routing; /* from channels_routing_checksum() */
} Reviewer;

/* Each of these gives an array of open Incident, or NULL on failure. */
GPtrArray *incidents_open(Store *store, GError **error); /* worst first, then newest */
GPtrArray *incidents_of_table(Store *store, const char *table, GError **error);
GPtrArray *incidents_holding_up(Store *store, const char *table, GError **error); /* outages that kept it unchecked */
GPtrArray *incidents_of_partition(Store *store, const char *table, const char *partition, GError **error);

/* Those of the table's partitions up to `last`, and then those after `after`, which must not be less than `last`. */
GPtrArray *incidents_of_table_outside(Store *store, const char *table, const char *last, const char *after,
                                      GError **error);

/*
 * The id of each open incident, oldest first, whose review_at has come, or that this reviewer has not seen since it, a
 * silence or the routing changed.
 */
Rows *incidents_list_to_review(Store *store, const Reviewer *reviewer, int64_t now, GError **error);

/* Incident: those of `ids` that the list would still give. */
GPtrArray *incidents_to_review(Store *store, const Reviewer *reviewer, const GPtrArray *ids, int64_t now,
                               GError **error);

/* The open incident with that subject, of the kind that `problem` belongs to. `*incident` is NULL if there is none. */
MUST_CHECK bool incident_find(Store *store, Problem problem, const char *subject, const char *partition,
                              Incident **incident, GError **error);
MUST_CHECK bool incident_find_by_id(Store *store, const char *id, Incident **incident, GError **error);

/* The same, whether it is open or closed. */
MUST_CHECK bool incident_find_any(Store *store, const char *id, Incident **incident, GError **error);

/* Incident: up to `limit` of those that closed after `since`, the last to close first. */
GPtrArray *incidents_closed_since(Store *store, int64_t since, int64_t limit, GError **error);

/* Incident: the newest `limit`, open or closed, of that partition or of an outage that held it up. */
GPtrArray *incidents_about_partition(Store *store, const char *table, const char *partition, int64_t limit,
                                     GError **error);

/* table_id and partition_id, which may be empty, of each result that it rests on: for an outage, what it held up. */
Rows *incident_list_tables(Store *store, const char *id, GError **error);

/* Inserts or updates. */
MUST_CHECK bool incident_save(Store *store, const Incident *incident, GError **error);
MUST_CHECK bool incident_save_result(Store *store, const Incident *incident, const TableResult *result, GError **error);

/* TableResult, without row values. */
GPtrArray *incident_results(Store *store, const char *id, GError **error);

/* Such an array for each Incident, in one round trip. */
GPtrArray *incidents_results(Store *store, const GPtrArray *incidents, GError **error);

/* `person` is NULL if it was fixed. */
MUST_CHECK bool incident_mark_closed(Store *store, const Incident *incident, const char *person, int64_t now,
                                     GError **error);

/* The reviewer has nothing more to do for it until its review_at. */
MUST_CHECK bool incident_mark_reviewed(Store *store, const Incident *incident, const Reviewer *reviewer, int64_t now,
                                       GError **error);

/* Has every reviewer look again, at one incident or at all. */
MUST_CHECK bool incident_request_review(Store *store, const Incident *incident, GError **error);
MUST_CHECK bool incidents_request_review(Store *store, GError **error);

MUST_CHECK bool incidents_count_open(Store *store, Severity severity, int64_t *count, GError **error);
MUST_CHECK bool incidents_prune(Store *store, int64_t before, GError **error);
