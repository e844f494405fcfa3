/* What each channel was sent of an incident, or is yet to be. */
#pragma once

#include "alerting/incident.h"
#include "service/history/store.h"

typedef enum {
    DELIVERY_SENT,
    DELIVERY_WAITING,
    DELIVERY_FAILING, /* it waits, and an attempt has failed */
    DELIVERY_GIVEN_UP,
    DELIVERY_DROPPED, /* by a person */
} DeliveryOutcome;

typedef struct {
    const char *channel;
    AlertEvent event;
    DeliveryOutcome outcome;
    int64_t created_at;
    int64_t finished_at; /* 0 while it waits */
    int64_t attempts;
    const char *error; /* of the last attempt that failed; this and the next two may be NULL */
    const char *dropped_by;
    const char *drop_reason;
} Send;

/* Up to `limit` Send, newest first. Texts are interned in `strings`. */
GArray *outbox_list_sends(Store *store, const char *incident, int64_t limit, GStringChunk *strings, GError **error);

/* For each incident, an array of each channel's last Send, by channel. One round trip. */
GPtrArray *outbox_last_sends(Store *store, const Incident *const *incidents, size_t count, GStringChunk *strings,
                             GError **error);
