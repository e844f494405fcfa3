/* What the checks of one `run` or `tick` share. */
#pragma once

#include "service/config/tables.h"
#include "service/schedule/tracked_partition.h"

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

TrackedPartition checker_track(const Checker *checker, const TableConfig *table, Partition partition);
