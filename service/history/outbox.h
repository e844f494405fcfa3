/* Each channel's alerts, in order: those that wait, and the record of those that went. */
#pragma once

#include "alerting/grouping.h"
#include "alerting/notification.h"
#include "service/history/store.h"

MUST_CHECK bool outbox_add(Store *store, const char *channel, const Alert *alert, GError **error);

/* For each incident, a GHashTable from a channel's name to its NotificationState. One round trip. */
GPtrArray *outbox_notification_states(Store *store, const Incident *const *incidents, guint count, int64_t now,
                                      GError **error);

/* Consecutive alerts of one channel. */
typedef struct {
    GPtrArray *alerts; /* Alert */
    GArray *ids;       /* int64_t, the row of each */
    char *message_id;  /* NULL unless they have been tried, as one message */
    int64_t rejections;
} OutboxBatch;

typedef struct {
    int64_t after_id;
    int64_t before_id;
    int64_t max_rejections;
} OutboxFilter;

/* The first waiting message that passes the filter: one that has been tried, whole, or else up to `limit` alerts. */
OutboxBatch *outbox_waiting(Store *store, const char *channel, OutboxFilter filter, int64_t limit, GError **error);
void outbox_batch_free(OutboxBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutboxBatch, outbox_batch_free)
int64_t outbox_batch_first_id(const OutboxBatch *batch);
int64_t outbox_batch_last_id(const OutboxBatch *batch);

/* Counts an attempt before it is made. The first fixes the message: its id, and its first `length` alerts. */
MUST_CHECK bool outbox_begin_attempt(Store *store, const char *channel, OutboxBatch *batch, guint length,
                                     GError **error);
MUST_CHECK bool outbox_note_failure(Store *store, const char *channel, const OutboxBatch *batch, const char *why,
                                    GError **error);
MUST_CHECK bool outbox_note_rejection(Store *store, const char *channel, OutboxBatch *batch, const char *why,
                                      int64_t now, GError **error);

/* Makes two messages of one that has at least two alerts. */
MUST_CHECK bool outbox_split(Store *store, const char *channel, const OutboxBatch *batch, GError **error);

/* Also gives up earlier alerts on the same subject and partition, which could now only arrive out of order. */
MUST_CHECK bool outbox_mark_sent(Store *store, const char *channel, const OutboxBatch *batch, int64_t now,
                                 GError **error);
MUST_CHECK bool outbox_give_up(Store *store, const char *channel, const OutboxBatch *batch, int64_t now,
                               GError **error);

/* Of a channel's waiting alerts. */
typedef struct {
    int64_t never_rejected;    /* how many */
    int64_t fewest_rejections; /* among the others; 0 if there are none */
} RejectionCounts;

MUST_CHECK bool outbox_rejection_counts(Store *store, const char *channel, RejectionCounts *counts, GError **error);

MUST_CHECK bool outbox_recent_criticals(Store *store, const Channel *channel, int64_t now, RecentCriticals *recent,
                                        GError **error);

/* How long the channel's rate limit keeps its next message waiting. */
MUST_CHECK bool outbox_rate_wait(Store *store, const Channel *channel, int64_t now, GTimeSpan *wait, GError **error);

typedef struct {
    char *channel;
    int64_t alerts;
    int64_t oldest_at;
    bool critical;
} Backlog;

/* Backlog, for each channel that has one. */
GPtrArray *outbox_backlogs(Store *store, GError **error);
const Backlog *backlogs_find(const GPtrArray *backlogs, const char *channel);

/* Keeps those of open incidents, which record who was told. */
MUST_CHECK bool outbox_prune(Store *store, int64_t before, GError **error);
