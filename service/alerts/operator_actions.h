/* What a person does to alerts: `ack`, `silence` and `alert drop`. Each call is one transaction, and sends nothing. */
#pragma once

#include "service/config/config.h"
#include "service/history/incidents.h"
#include "service/history/outbox_undelivered.h"
#include "service/history/silences.h"

typedef struct {
    const char *pattern;   /* a glob on a table, connection or channel */
    const char *partition; /* NULL for all */
    const char *incident;  /* the id of the only one that is meant, in place of those two; or NULL */
    const char *person;
    bool close;
} Acknowledgement;

/* Returns the open incidents that matched (Incident), or NULL on failure. */
GPtrArray *alerts_acknowledge(const Config *config, Store *store, const Acknowledgement *ack, GError **error);

MUST_CHECK bool alerts_silence(Store *store, const Silence *silence, GError **error);

typedef struct {
    const char *channel; /* drops all that waits for it; or NULL */
    const GArray *ids;   /* int64_t: otherwise, these */
    const char *person;
    const char *reason;
} DropRequest;

/* Returns the alerts that were dropped (UndeliveredAlert). NULL, with none dropped, if an id is not a waiting alert's.
 */
GPtrArray *alerts_drop(const Config *config, Store *store, const DropRequest *request, GError **error);
