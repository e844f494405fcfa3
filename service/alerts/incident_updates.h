/* What a verdict, an outage or a sync that did not come does to incidents. */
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

/* Whether a tick could list the signals: `failure` is NULL if so. Outside any transaction; it seldom writes. */
MUST_CHECK bool alerts_record_signals(const Config *config, Store *store, const GError *failure, GError **error);

typedef enum { SYNC_PROBLEM_FAILED, SYNC_PROBLEM_LATE } SyncProblem;

/*
 * As alerts_record_result(), for a sync that failed or missed its deadline, inside the transaction that notes it.
 * Saying it again tells nobody again. The partition's next good result closes it. The result's only finding says
 * what happened, such as "no signal by 04:00".
 */
MUST_CHECK bool alerts_record_sync_problem(const Config *config, Store *store, const TableResult *result,
                                           SyncProblem problem, GError **error);

/* Stops the reminders for a partition that a person has accepted. In the transaction that records that, just before. */
MUST_CHECK bool alerts_record_acceptance(Store *store, const char *table, const char *partition, const char *person,
                                         GError **error);

/*
 * After alerts_record_result(), for a bad result that no acceptance covers. If `accept` had stopped the reminders, the
 * gate has closed again behind people's backs, so they are told.
 */
MUST_CHECK bool alerts_record_unaccepted(const Config *config, Store *store, const TableResult *result, GError **error);

/* The level that a check needs to close the partition's incident; 0 if it has none. */
MUST_CHECK bool alerts_level_to_close(Store *store, const char *table, const char *partition, Level *level,
                                      GError **error);

/* Whether the partition has an open incident that a sample could not close, so that it should be read whole. */
MUST_CHECK bool alerts_need_whole_check(Store *store, const char *table, const char *partition, bool *needed,
                                        GError **error);
