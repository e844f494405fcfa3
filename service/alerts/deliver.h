/* The outbox as a whole: queueing a text, sending what waits, and counting it. */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"

/*
 * Queues a plain text for the named chat or mail channels, inside the caller's transaction. Text past a channel's
 * size limit is cut at a line.
 */
MUST_CHECK bool alerts_queue_text(const Config *config, Store *store, char *const *channels, const char *title,
                                  const char *text, GError **error);

typedef enum {
    DELIVER_DUE,   /* for `tick`: after each priority, and at its end, also when it checked nothing */
    DELIVER_ALL,   /* for the end of `run`, which no tick may follow: does not wait out group_wait or a back-off */
    DELIVER_PAGES, /* for a `run` that goes on: as DELIVER_DUE, but leaves the channels that group alerts for its end */
} DeliveryMode;

/*
 * Queues reminders, downgrades and what a silence held back, then sends. Call it outside any transaction. A channel
 * that fails is logged and keeps its alerts; false means that the history failed.
 */
MUST_CHECK bool alerts_deliver(const Config *config, Store *store, DeliveryMode mode, GError **error);

typedef struct {
    int64_t open_warning; /* incidents */
    int64_t open_critical;
    int64_t queued;           /* alerts not yet delivered */
    int64_t oldest_queued_at; /* Unix seconds; 0 if there is none */
    int64_t failing_channels; /* whose last attempt failed */
} AlertCounts;

MUST_CHECK bool alerts_count(const Config *config, Store *store, AlertCounts *counts, GError **error);
