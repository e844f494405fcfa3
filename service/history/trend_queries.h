/*
 * What the review reads from the history. Each query of the checks goes through an index on the day or the table, so
 * its cost does not grow with the history's age. A day is a label such as 2026-12-24. Checks of the schema alone are
 * left out. Texts are interned in `strings`, so two equal ones are the same pointer.
 */
#pragma once

#include "service/history/results.h"

typedef struct {
    int64_t id;
    const char *table;
    const char *partition;
    CheckKind kind;
    Status status;
    Severity severity;
    bool is_latest;     /* its partition's latest attempt */
    bool still_differs; /* it found differences, and is still its partition's verdict */
    bool shallow;       /* it is its partition's verdict, and not of a full check */
    bool waived;        /* a waiver excused something in it */
    bool rules_only;
    bool breaks_rules;
    const char *level;        /* as configured */
    const char *level_reason; /* or NULL */
    const char *owner;        /* or NULL */
    double sampled;
    int64_t usual_rows; /* COUNT_UNKNOWN unless the check found the size unusual */
    RowCounts rows;
} DayCheck;

/* DayCheck, by table, partition and id. */
GArray *trend_query_checks(Store *store, const char *day, GStringChunk *strings, GError **error);
MUST_CHECK bool trend_query_has_checks(Store *store, const char *day, bool *any, GError **error);

typedef struct {
    int64_t check_id;
    const char *name; /* sum:COLUMN */
    double gap;       /* as it was graded: without what was in flight, tolerated or waived */
    bool gap_unknown; /* the check excused rows, and the history has only its totals; `gap` is then 0 */
} DifferingSum;

/*
 * DifferingSum, of whole partitions, by check. The sum of a waived column is left out. A graded gap can be one row's
 * value, and is read only with `row_values`.
 */
GArray *trend_query_differing_sums(Store *store, const char *day, bool row_values, GStringChunk *strings,
                                   GError **error);

typedef struct {
    const char *table;
    const char *cause;
    int64_t partitions; /* that alerted with it */
} AlertCauseCount;

/* AlertCauseCount */
GArray *trend_query_causes(Store *store, const char *day, GStringChunk *strings, GError **error);

/* The longest among a table's partitions. Each is timed by its first success, so a reload does not make it late. */
typedef struct {
    const char *table;
    int partitions;
    int64_t delay_seconds; /* after the partition's end */
    bool has_deadline;
    int64_t late_seconds; /* after the deadline */
} SyncDelay;

/* SyncDelay */
GArray *trend_query_sync_delays(Store *store, const char *day, GStringChunk *strings, GError **error);

typedef struct {
    const char *partition;
    bool differs;
    const char *differs_since; /* as the check recorded it; or NULL */
} EarlierVerdict;

/* EarlierVerdict: on up to `limit` partitions before `partition`, the newest first. */
GArray *trend_query_earlier_verdicts(Store *store, const char *table, const char *partition, int64_t limit,
                                     GStringChunk *strings, GError **error);

/* Lists of columns are for results_parse_names(). They and `old_day` are NULL if no check showed the columns. */
typedef struct {
    const char *table;
    const char *first_day;
    int64_t matching_days;
    int64_t problems; /* checks that did not match, or had a severity */
    double seconds;
    const char *old_day; /* of the first check that showed the columns, which found these two lists */
    const char *old_covered;
    const char *old_uncovered;
    const char *uncovered; /* these two are from the last such check */
    const char *ignored;
} LookbackTotals;

/* LookbackTotals, for each table that has a check in those days. */
GArray *trend_query_totals(Store *store, const char *first_day, const char *last_day, GStringChunk *strings,
                           GError **error);

/* The last day from `totals->old_day` to `last_day` that still had `totals->old_uncovered`. NULL after an error. */
const char *trend_query_last_day_of_old_columns(Store *store, const LookbackTotals *totals, const char *last_day,
                                                GStringChunk *strings, GError **error);

/* double: the mean source rows of a partition, or target rows if it has no source, for each of the two days that was
 * counted. */
GArray *trend_query_sizes(Store *store, const char *table, const char *first_day, const char *second_day,
                          GError **error);

typedef struct {
    const char *subject;
    const char *partition; /* may be empty */
    const char *problem;
    bool of_table;
    int64_t opened_at;
    int64_t closed_at; /* 0 if it is open */
} IncidentPeriod;

/* IncidentPeriod: those that are open, or were closed at or after `since`. */
GArray *trend_query_incidents(Store *store, int64_t since, GStringChunk *strings, GError **error);

typedef struct {
    const char *table;
    const char *partition; /* the oldest that the history knows; or NULL */
} FirstPartition;

/* FirstPartition, for each table that was ever checked or scheduled. */
GArray *trend_query_first_partitions(Store *store, GStringChunk *strings, GError **error);

typedef struct {
    const char *table;
    const char *partition;
    const char *kind; /* see acceptance_kind_name() */
    const char *person;
    const char *reason;
    int64_t accepted_at;
    bool in_force;
} ListedAcceptance;

/* ListedAcceptance, the newest first: those of these days, and those made from `since` up to `until`. */
GArray *trend_query_acceptances(Store *store, const char *first_day, const char *last_day, int64_t since, int64_t until,
                                GStringChunk *strings, GError **error);
