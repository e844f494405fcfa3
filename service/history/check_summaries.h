/* Recorded checks without their details, and the runs that they belong to. Texts are interned in `strings`. */
#pragma once

#include "service/history/results.h"
#include "service/history/rule_queries.h"

typedef struct {
    int64_t id;
    const char *run_id;
    const char *table;
    const char *partition;
    Level level;
    const char *method;  /* or NULL */
    const char *owner;   /* or NULL */
    const char *sync_id; /* or NULL */
    CheckKind kind;
    Status status;
    Severity severity;
    RowCounts rows;
    int64_t started_at;
    double seconds;
    int64_t broken_rules;
    int64_t waivers;        /* that excused something in it */
    const char *cause;      /* the code of the first; or NULL */
    const char *acceptance; /* "accepted by WHO: WHY"; or NULL */
} ListedCheck;

typedef struct {
    const char *table;      /* NULL for all */
    const DateRange *range; /* NULL for all */
    int64_t limit;
} CheckFilter;

/* ListedCheck, the last recorded first. */
GArray *check_summaries_list(Store *store, const CheckFilter *filter, GStringChunk *strings, GError **error);

/* The latest check of each table's newest partition, by table. */
typedef struct {
    GArray *checks; /* ListedCheck, without `broken_rules`, `cause` and `acceptance` */
    GArray *rules;  /* ListedRule */
} NewestChecks;

MUST_CHECK bool check_summaries_newest(Store *store, GStringChunk *strings, NewestChecks *newest, GError **error);
void newest_checks_clear(NewestChecks *newest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NewestChecks, newest_checks_clear)

MUST_CHECK bool check_summaries_has_table(Store *store, const char *table, bool *found, GError **error);

typedef struct {
    const char *id; /* NULL if there is no such run */
    const char *command;
    const char *host;
    const char *version;
    int64_t started_at;
    int64_t finished_at; /* 0 if it has not */
} RunSummary;

/* With no `id`, the run that recorded the last check. */
MUST_CHECK bool run_summary_find(Store *store, const char *id, GStringChunk *strings, RunSummary *run, GError **error);
