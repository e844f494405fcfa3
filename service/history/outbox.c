#include "service/history/outbox.h"

#define WAITING " WHERE finished_at IS NULL AND channel = ?"
#define ANNOUNCED " event = 'opened' AND COALESCE(outcome, 'sent') = 'sent'"

/* Added to a rate limit's span, since the service counts a message slightly later than it is counted here. */
#define RATE_MARGIN (50 * G_TIME_SPAN_MILLISECOND)

bool outbox_add(Store *store, const char *channel, const Alert *alert, GError **error)
{
    g_autofree char *text = alert_to_text(alert);
    return store_run(store,
                     "INSERT INTO outbox (channel, incident_id, event, problem, severity, subject, alert, created_at, "
                     "revision, matter) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     ARGS(arg_text(channel), arg_text(alert->incident), arg_text(event_name(alert->event)),
                          arg_text(alert->incident ? problem_name(alert->problem) : NULL),
                          arg_text(severity_name(alert->severity)), arg_text(alert->subject), arg_text(text),
                          arg_time(alert->created_at), arg_int(alert->revision), arg_text(alert->matter)),
                     error);
}

static void apply_row(NotificationState *state, const Rows *rows, size_t row, int64_t now)
{
    const bool ends = event_named(rows_text(rows, row, 1)) == EVENT_RESOLVED;
    Severity severity = SEVERITY_NONE;
    if (!ends)
        severity_parse(rows_text(rows, row, 2), &severity);
    state->severity = severity;
    state->problem = problem_named(rows_text(rows, row, 3));
    state->revision = rows_int(rows, row, 7);

    const int64_t finished_at = rows_time(rows, row, 4);
    state->queued = finished_at == 0;
    if (finished_at <= now + MAX_CLOCK_SKEW)
        state->finished_at = MAX(state->finished_at, finished_at);

    /* An attempt that was not plainly rejected may have arrived, although its reply did not. */
    const bool given_up = !state->queued && g_strcmp0(rows_text(rows, row, 5), "sent") != 0;
    const bool may_have_arrived = rows_int(rows, row, 6) > 0;
    if (!given_up || (!ends && may_have_arrived))
        state->firing = severity;
}

static NotificationState *state_of(GHashTable *states, const char *channel)
{
    NotificationState *state = g_hash_table_lookup(states, channel);
    if (!state) {
        state = g_new0(NotificationState, 1);
        g_hash_table_insert(states, g_strdup(channel), state);
    }
    return state;
}

/* `knowing` lists the channels that have heard of the matter; it is NULL unless the incident recurs. */
static GHashTable *read_states(const Rows *rows, const Rows *knowing, int64_t now)
{
    GHashTable *states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t row = 0; row < rows->count; row++)
        apply_row(state_of(states, rows_text(rows, row, 0)), rows, row, now);
    for (size_t row = 0; knowing && row < knowing->count; row++)
        state_of(states, rows_text(knowing, row, 0))->knows_matter = true;
    return states;
}

GPtrArray *outbox_notification_states(Store *store, const Incident *const *incidents, guint count, int64_t now,
                                      GError **error)
{
    g_autoptr(GArray) statements = statements_new();
    for (guint i = 0; i < count; i++) {
        statements_add(
            statements,
            "SELECT channel, event, severity, problem, finished_at, outcome, attempts - rejections, revision "
            "FROM outbox WHERE incident_id = ? ORDER BY id",
            ARGS(arg_text(incidents[i]->id)));
        const Arg matter = arg_text(incidents[i]->matter);
        if (incidents[i]->recurs_since)
            statements_add(statements,
                           "SELECT channel FROM outbox WHERE incident_id = ? AND" ANNOUNCED
                           " UNION SELECT channel FROM outbox WHERE matter = ? AND" ANNOUNCED,
                           ARGS(matter, matter));
    }
    g_autoptr(GPtrArray) answers = store_query_all(store, statements, error);
    if (!answers)
        return NULL;
    GPtrArray *states = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint i = 0, next = 0; i < count; i++) {
        const Rows *own = answers->pdata[next++];
        const Rows *knowing = incidents[i]->recurs_since ? answers->pdata[next++] : NULL;
        g_ptr_array_add(states, read_states(own, knowing, now));
    }
    return states;
}

OutboxBatch *outbox_waiting(Store *store, const char *channel, OutboxFilter filter, int64_t limit, GError **error)
{
    g_autoptr(Rows) rows = store_query(store,
                                       "SELECT id, alert, message_id, rejections FROM outbox" WAITING
                                       " AND id > ? AND id < ? AND rejections <= ? ORDER BY id LIMIT ?",
                                       ARGS(arg_text(channel), arg_int(filter.after_id), arg_int(filter.before_id),
                                            arg_int(filter.max_rejections), arg_int(limit)),
                                       error);
    if (!rows)
        return NULL;
    OutboxBatch *batch = g_new0(OutboxBatch, 1);
    batch->alerts = alerts_new();
    batch->ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (rows->count > 0) {
        batch->message_id = g_strdup(rows_text(rows, 0, 2));
        batch->rejections = rows_int(rows, 0, 3);
    }
    for (size_t row = 0; row < rows->count && g_strcmp0(rows_text(rows, row, 2), batch->message_id) == 0; row++) {
        const int64_t id = rows_int(rows, row, 0);
        g_array_append_val(batch->ids, id);
        g_ptr_array_add(batch->alerts, alert_from_text(rows_text(rows, row, 1)));
    }
    return batch;
}

void outbox_batch_free(OutboxBatch *batch)
{
    if (!batch)
        return;
    g_ptr_array_unref(batch->alerts);
    g_array_unref(batch->ids);
    g_free(batch->message_id);
    g_free(batch);
}

int64_t outbox_batch_first_id(const OutboxBatch *batch)
{
    return g_array_index(batch->ids, int64_t, 0);
}

int64_t outbox_batch_last_id(const OutboxBatch *batch)
{
    return g_array_index(batch->ids, int64_t, batch->ids->len - 1);
}

/* Alerts are added under the write lock, so none can appear inside a range of ids that has been read. */
bool outbox_begin_attempt(Store *store, const char *channel, OutboxBatch *batch, guint length, GError **error)
{
    if (!batch->message_id) {
        batch->message_id = g_uuid_string_random();
        g_ptr_array_set_size(batch->alerts, (gint)length);
        g_array_set_size(batch->ids, length);
    }
    return store_run(store,
                     "UPDATE outbox SET message_id = ?, attempts = attempts + 1" WAITING " AND id BETWEEN ? AND ?",
                     ARGS(arg_text(batch->message_id), arg_text(channel), arg_int(outbox_batch_first_id(batch)),
                          arg_int(outbox_batch_last_id(batch))),
                     error);
}

bool outbox_note_failure(Store *store, const char *channel, const OutboxBatch *batch, const char *why, GError **error)
{
    return store_run(store, "UPDATE outbox SET error = ?" WAITING " AND id BETWEEN ? AND ?",
                     ARGS(arg_text(why), arg_text(channel), arg_int(outbox_batch_first_id(batch)),
                          arg_int(outbox_batch_last_id(batch))),
                     error);
}

bool outbox_note_rejection(Store *store, const char *channel, OutboxBatch *batch, const char *why, int64_t now,
                           GError **error)
{
    batch->rejections++;
    return store_run(store,
                     "UPDATE outbox SET rejections = rejections + 1, rejected_at = ?, error = ?" WAITING
                     " AND id BETWEEN ? AND ?",
                     ARGS(arg_time(now), arg_text(why), arg_text(channel), arg_int(outbox_batch_first_id(batch)),
                          arg_int(outbox_batch_last_id(batch))),
                     error);
}

bool outbox_split(Store *store, const char *channel, const OutboxBatch *batch, GError **error)
{
    g_autofree char *first_half = g_uuid_string_random();
    g_autofree char *second_half = g_uuid_string_random();
    const int64_t middle = g_array_index(batch->ids, int64_t, batch->ids->len / 2);
    return store_run(
        store, "UPDATE outbox SET message_id = CASE WHEN id < ? THEN ? ELSE ? END" WAITING " AND id BETWEEN ? AND ?",
        ARGS(arg_int(middle), arg_text(first_half), arg_text(second_half), arg_text(channel),
             arg_int(outbox_batch_first_id(batch)), arg_int(outbox_batch_last_id(batch))),
        error);
}

static bool finish(Store *store, const char *channel, const OutboxBatch *batch, const char *outcome, int64_t now,
                   GError **error)
{
    return store_run(store, "UPDATE outbox SET finished_at = ?, outcome = ?" WAITING " AND id BETWEEN ? AND ?",
                     ARGS(arg_time(now), arg_text(outcome), arg_text(channel), arg_int(outbox_batch_first_id(batch)),
                          arg_int(outbox_batch_last_id(batch))),
                     error);
}

bool outbox_mark_sent(Store *store, const char *channel, const OutboxBatch *batch, int64_t now, GError **error)
{
    const Arg first = arg_int(outbox_batch_first_id(batch));
    if (!store_run(store,
                   "UPDATE outbox SET finished_at = ?, outcome = 'rejected'" WAITING " AND id < ? AND EXISTS "
                   "(SELECT 1 FROM outbox sent JOIN incidents newer ON newer.id = sent.incident_id "
                   "JOIN incidents older ON older.id = outbox.incident_id "
                   "WHERE sent.finished_at IS NULL AND sent.channel = outbox.channel AND sent.id BETWEEN ? AND ? "
                   "AND older.kind = newer.kind AND older.subject = newer.subject "
                   "AND older.partition_id = newer.partition_id)",
                   ARGS(arg_time(now), arg_text(channel), first, first, arg_int(outbox_batch_last_id(batch))), error))
        return false;
    return finish(store, channel, batch, "sent", now, error);
}

bool outbox_give_up(Store *store, const char *channel, const OutboxBatch *batch, int64_t now, GError **error)
{
    return finish(store, channel, batch, "rejected", now, error);
}

bool outbox_rejection_counts(Store *store, const char *channel, RejectionCounts *counts, GError **error)
{
    g_autoptr(Rows) rows = store_query(
        store, "SELECT count(CASE WHEN rejections = 0 THEN 1 END), min(nullif(rejections, 0)) FROM outbox" WAITING,
        ARGS(arg_text(channel)), error);
    if (!rows)
        return false;
    *counts = (RejectionCounts){.never_rejected = rows_int(rows, 0, 0), .fewest_rejections = rows_int(rows, 0, 1)};
    return true;
}

bool outbox_recent_criticals(Store *store, const Channel *channel, int64_t now, RecentCriticals *recent, GError **error)
{
    const GTimeSpan wait = channel_group_wait(channel);
    g_autoptr(Rows) rows = store_query(
        store,
        "SELECT DISTINCT event FROM outbox WHERE channel = ? AND finished_at > ? "
        "AND finished_at < ? AND outcome = 'sent' AND severity = 'critical'",
        ARGS(arg_text(channel->name), arg_time(now - wait), arg_time(now + MIN(wait, MAX_CLOCK_SKEW))), error);
    *recent = (RecentCriticals){0};
    for (size_t row = 0; rows && row < rows->count; row++) {
        const AlertEvent event = event_named(rows_text(rows, row, 0));
        recent->news = recent->news || event == EVENT_OPENED || event == EVENT_WORSENED;
        recent->reminder = recent->reminder || event == EVENT_REMINDER;
    }
    return rows != NULL;
}

/* The alerts of one message share their finished_at, or their rejected_at. */
bool outbox_rate_wait(Store *store, const Channel *channel, int64_t now, GTimeSpan *wait, GError **error)
{
    *wait = 0;
    if (channel->type->rate_count == 0)
        return true;
    const GTimeSpan span = channel->type->rate_span + RATE_MARGIN;
    const Arg name = arg_text(channel->name), from = arg_time(now - span), to = arg_time(now + span);
    g_autoptr(Rows) rows = store_query(
        store,
        "SELECT finished_at FROM outbox WHERE channel = ? AND finished_at > ? AND finished_at < ? AND outcome = 'sent' "
        "UNION SELECT rejected_at FROM outbox WHERE channel = ? AND rejected_at > ? AND rejected_at < ? "
        "ORDER BY 1 DESC LIMIT 1 OFFSET ?",
        ARGS(name, from, to, name, from, to, arg_int(channel->type->rate_count - 1)), error);
    if (rows && rows->count > 0)
        *wait = MIN(rows_time(rows, 0, 0) + span - now, span);
    return rows != NULL;
}

static void backlog_free(Backlog *backlog)
{
    g_free(backlog->channel);
    g_free(backlog);
}

GPtrArray *outbox_backlogs(Store *store, GError **error)
{
    g_autoptr(Rows) rows = store_query(store,
                                       "SELECT channel, count(*), min(created_at), "
                                       "count(CASE WHEN severity = 'critical' AND event <> 'resolved' THEN 1 END) "
                                       "FROM outbox WHERE finished_at IS NULL GROUP BY channel ORDER BY channel",
                                       NULL, error);
    if (!rows)
        return NULL;
    GPtrArray *backlogs = g_ptr_array_new_with_free_func((GDestroyNotify)backlog_free);
    for (size_t row = 0; row < rows->count; row++) {
        const Backlog backlog = {.channel = g_strdup(rows_text(rows, row, 0)),
                                 .alerts = rows_int(rows, row, 1),
                                 .oldest_at = rows_time(rows, row, 2),
                                 .critical = rows_int(rows, row, 3) > 0};
        g_ptr_array_add(backlogs, g_memdup2(&backlog, sizeof backlog));
    }
    return backlogs;
}

const Backlog *backlogs_find(const GPtrArray *backlogs, const char *channel)
{
    for (guint i = 0; i < backlogs->len; i++)
        if (g_str_equal(((const Backlog *)backlogs->pdata[i])->channel, channel))
            return backlogs->pdata[i];
    return NULL;
}

bool outbox_prune(Store *store, int64_t before, GError **error)
{
    return store_run(store,
                     "DELETE FROM outbox WHERE finished_at < ? AND NOT EXISTS "
                     "(SELECT 1 FROM incidents WHERE incidents.id = incident_id AND closed_at IS NULL)",
                     ARGS(arg_time(before)), error);
}
