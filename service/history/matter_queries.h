/* Finding the matter that an incident belongs to. */
#pragma once

#include "alerting/incident.h"
#include "service/history/store.h"

/* The matter of an open incident, which another of the same table may continue. */
typedef struct {
    char *key;
    char *since;       /* its first partition */
    TableResult *told; /* what it was announced with */
    char *acknowledged_by;
    int64_t acknowledged_at; /* by `ack`; 0 after `accept`, which speaks for one partition only */
} OpenMatter;

/*
 * OpenMatter: those of the table's open incidents with the same problem next before the incident's partition, and next
 * after it, unless a partition between has a verdict. One round trip.
 */
GPtrArray *matters_next_to(Store *store, const Incident *incident, GError **error);

/* The key of an open matter of late syncs that one joined after that time. `*key` is NULL if there is none. */
MUST_CHECK bool matters_find_late(Store *store, int64_t after, char **key, GError **error);

/*
 * Strings: the keys under which the channel was told of the incident, and under which nothing is left firing once it
 * has had the alerts up to `last_id`.
 */
GPtrArray *matters_ended(Store *store, const char *channel, const char *incident, int64_t last_id, GError **error);
