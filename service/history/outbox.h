/* Each channel's alerts, in order: those that wait, and the record of those that went. */
#pragma once

#include "alerting/grouping.h"
#include "alerting/incident.h"
#include "service/history/store.h"

MUST_CHECK bool outbox_add(Store *store, const char *channel, const Alert *alert, GError **error);

/* From a channel's name to its NotificationState. */
GHashTable *outbox_notification_states(Store *store, const char *incident, GError **error);

/* Consecutive alerts of one channel. */
typedef struct {
    GPtrArray *alerts; /* Alert */
    GArray *ids;       /* int64_t, the row of each */
    char *message_id;  /* NULL unless they have been tried, as one message */
    int64_t attempts;
} OutboxBatch;

/* The first waiting message after that row: one that has been tried, whole, or else up to `limit` alerts. */
OutboxBatch *outbox_waiting(Store *store, const char *channel, int64_t after, int64_t limit, GError **error);
void outbox_batch_free(OutboxBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutboxBatch, outbox_batch_free)
int64_t outbox_batch_last_id(const OutboxBatch *batch);

/* Counts an attempt before it is made. The first fixes the message: its id, and its first `length` alerts. */
MUST_CHECK bool outbox_begin_attempt(Store *store, const char *channel, OutboxBatch *batch, guint length,
                                     GError **error);
MUST_CHECK bool outbox_note_failure(Store *store, const char *channel, const OutboxBatch *batch, const char *why,
                                    GError **error);

/* Marks the batch as sent. What still waits ahead of it was passed over, and is marked as rejected. */
MUST_CHECK bool outbox_finish(Store *store, const char *channel, const OutboxBatch *batch, int64_t now, GError **error);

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

/* The subject, error and finished_at of the channel's alerts that were rejected since that time. */
Rows *outbox_rejected(Store *store, const char *channel, int64_t since, GError **error);

/* Keeps those of open incidents, which record who was told. */
MUST_CHECK bool outbox_prune(Store *store, int64_t before, GError **error);
