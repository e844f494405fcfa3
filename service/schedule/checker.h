/* What `run` and `tick` share: checking partitions, recording the results, and telling Redis. */
#pragma once

#include "service/config/tables.h"
#include "service/history/partitions.h"
#include "service/schedule/signals.h"

typedef struct {
    bool only_if_due; /* for tick: pass over a partition that needs nothing */
    bool force;       /* do not wait for a signal */
    bool quiet;       /* --no-alert */
    bool schema_only;
    bool fresh;    /* use nothing of an unfinished run */
    Level level;   /* 0: each table's own */
    double sample; /* 0: likewise */
    int64_t as_of; /* 0: the signal's */
} CheckOptions;

typedef struct {
    const Config *config;
    CheckOptions options;
    Store *store;
    Signals *signals; /* or NULL */
    ResourceBudget *budget;
    char *resume_dir;

    const char *command;
    char *run_id;
    char *resume_key; /* NULL for a tick */
    bool resumed;
    int64_t started_at;
} Checker;

/* `request` is any text that tells this call from others, so that the same call can resume it; NULL for a tick. */
Checker *checker_open(const Config *config, const CheckOptions *options, const char *request, GError **error);
void checker_close(Checker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checker, checker_close)

/*
 * As table_set_discover(). Where a source cannot be asked, the tables that the history knows stand in, so that their
 * checks fail and alert under their own names.
 */
MUST_CHECK bool checker_discover(Checker *checker, TableSet *tables, EntryFilter wanted, const void *context,
                                 GError **error);

/* One partition to check. */
typedef struct {
    const TableConfig *table;
    Partition partition;
    bool revisit;          /* asked for by a later partition's sync, so it needs no signal of its own */
    TableResult *result;   /* NULL until it is done, and if nothing was due */
    int64_t revisits;      /* how many earlier partitions its sync has made due */
    _Atomic bool compared; /* rows were read, and the job has ended */
} Job;

/* An array of Job that frees their results. */
GArray *jobs_new(void);

/* By priority, then the oldest partition first; else as they stand. */
void jobs_sort(GArray *jobs);

/* Sets job->result. False if the history failed. `progress` may be NULL. */
MUST_CHECK bool job_perform(Checker *checker, Job *job, Progress *progress, GError **error);

/*
 * Performs, in parallel and in order, the sorted jobs that have no result. Alerts are delivered as each priority ends.
 * Once the history has failed or a stop is requested, no other job is begun.
 */
MUST_CHECK bool jobs_perform(Checker *checker, GArray *jobs, GError **error);
