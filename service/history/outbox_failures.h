/* The channels whose last attempt failed. */
#pragma once

#include "service/history/store.h"

typedef struct {
    int64_t failures; /* in a row */
    int64_t since;
    char *error;
    int64_t retry_at;   /* the end of the back-off */
    int64_t held_until; /* what the service itself asked for; or 0 */
    char *host;         /* that made the last attempt; NULL if that is not known */
    bool rejected;      /* the last attempt was SEND_REJECTED */
} ChannelFailure;

/* From a channel's name to its ChannelFailure. */
GHashTable *channel_failures(Store *store, GError **error);

MUST_CHECK bool channel_failure_save(Store *store, const char *channel, const ChannelFailure *failure, GError **error);
MUST_CHECK bool channel_failure_clear(Store *store, const char *channel, GError **error);

/* Lets the next tick try at once, unless the service itself asked for a pause. */
MUST_CHECK bool channel_failure_end_back_off(Store *store, const char *channel, int64_t now, GError **error);
