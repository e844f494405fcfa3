/* The alerts that have not reached their channel, as a person sees and drops them. */
#pragma once

#include "service/history/store.h"

typedef struct {
    int64_t id;
    char *channel;
    char *event;
    char *subject;
    char *partition; /* or NULL */
    char *error;     /* of the last attempt, or NULL */
    int64_t attempts;
    int64_t created_at;
    int64_t finished_at; /* 0 while it waits */
    char *dropped_by;    /* NULL unless a person dropped it */
    char *drop_reason;
} UndeliveredAlert;

void undelivered_alert_free(UndeliveredAlert *alert);

/* Each of these gives an array of UndeliveredAlert, oldest first, or NULL on failure. */
GPtrArray *outbox_list_waiting(Store *store, const char *channel, int64_t limit, GError **error);
GPtrArray *outbox_find_waiting(Store *store, int64_t id, GError **error);
GPtrArray *outbox_list_given_up(Store *store, const char *channel, int64_t since, GError **error); /* or dropped */

MUST_CHECK bool outbox_drop(Store *store, int64_t id, const char *person, const char *reason, int64_t now,
                            GError **error);
