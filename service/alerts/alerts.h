/*
 * What the rest of the program asks of alerts. Nothing is kept in memory: incidents, silences and the outbox are in
 * the history, so any thread, process or host may make any of these calls at any time.
 */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"

/*
 * Opens, worsens or closes the partition's incident and queues what that means for each channel. Call it inside the
 * transaction that records the verdict, for every result, good ones too, once its severity is final. It sends nothing.
 * A waiting or interrupted result changes nothing. With `quiet` (--no-alert) it only closes.
 */
MUST_CHECK bool alerts_record_result(const Config *config, Store *store, const TableResult *result, bool quiet,
                                     GError **error);

/*
 * Closes what a failure to list a glob's tables opened. Call it, outside any transaction, for each glob that was
 * listed and has no failure. It writes only if something is open.
 */
MUST_CHECK bool alerts_record_listing(const Config *config, Store *store, const char *glob, GError **error);

/* Whether a tick could list the signals: `failure` is NULL if so. Outside any transaction; it writes only on a change.
 */
MUST_CHECK bool alerts_record_signals(const Config *config, Store *store, const GError *failure, GError **error);

typedef enum { SYNC_PROBLEM_FAILED, SYNC_PROBLEM_LATE } SyncProblem;

/*
 * The same for a sync that failed or missed its deadline, inside the transaction that notes it. Saying it again tells
 * nobody again. The partition's next good result closes it. `detail` is for people, such as "no signal by 04:00".
 */
MUST_CHECK bool alerts_record_sync_problem(const Config *config, Store *store, const TableSpec *table,
                                           Partition partition, SyncProblem problem, const char *detail,
                                           GError **error);

/* Stops the reminders for a partition that a person has accepted. Inside the transaction that records that. */
MUST_CHECK bool alerts_record_acceptance(Store *store, const char *table, const char *partition, const char *person,
                                         GError **error);

/* Whether the partition has an open incident that a sample could not close, so that it should be read whole. */
MUST_CHECK bool alerts_need_whole_check(Store *store, const char *table, const char *partition, bool *needed,
                                        GError **error);

/*
 * Queues a plain text for the named chat or mail channels, inside the caller's transaction. Text past a channel's
 * size limit is cut at a line.
 */
MUST_CHECK bool alerts_queue_text(const Config *config, Store *store, char *const *channels, const char *title,
                                  const char *text, GError **error);

/* Whether `name` is a configured channel that can take such a text; for checking settings. */
MUST_CHECK bool alerts_check_text_channel(const Config *config, const char *name, GError **error);

typedef enum {
    DELIVER_DUE,   /* for `tick`: after each priority, and at its end, also when it checked nothing */
    DELIVER_ALL,   /* for the end of `run`, which no tick may follow: does not wait out group_wait or a back-off */
    DELIVER_PAGES, /* for a `run` that goes on: as DELIVER_DUE, but leaves the channels that make digests for its end */
} DeliveryMode;

/*
 * Queues reminders and what an expired silence held back, then sends. Call it outside any transaction. A channel that
 * fails is logged and keeps its alerts; false means that the history failed.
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

/* Deletes incidents closed, alerts delivered and silences ended before that time (Unix microseconds). */
MUST_CHECK bool alerts_prune(Store *store, int64_t before, GError **error);
