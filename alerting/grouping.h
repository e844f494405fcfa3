/* Which of a channel's waiting alerts make its next message, and when. */
#pragma once

#include "alerting/channel.h"

/* From this many, syncs that are late together are told as one matter. */
enum { MANY_LATE_SYNCS = 3 };

/* Whether the channel was sent a critical alert within its group_wait. */
typedef struct {
    bool news;
    bool reminder;
} RecentCriticals;

/* Whether the channel's message may hold more than this alert, which is its first. */
bool group_may_follow(const Channel *channel, const Alert *first);

/* How many of `waiting` (Alert, oldest first, at least one) go together. */
guint group_size(const Channel *channel, const GPtrArray *waiting);

/* False while the channel would rather wait for more. */
bool group_is_due(const Channel *channel, const GPtrArray *waiting, RecentCriticals recent, int64_t now);
