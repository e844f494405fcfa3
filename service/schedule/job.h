/* One partition, under its lease: asks the state machine what to do, and does it. */
#pragma once

#include "service/schedule/checker.h"

typedef struct {
    const TableConfig *table;
    Partition partition;
    bool revisit;         /* asked for by a later partition's sync, so it needs no signal of its own */
    bool has_later;       /* a later partition of its table, which has begun, is checked in the same batch */
    bool recheck;         /* only a change of settings or waivers has made it due, so it comes after all others */
    bool seems_late;      /* its sync seems to have missed the deadline, so it comes before all others */
    bool shallow_record;  /* its result rests on a snapshot's record that saw less than the table asks */
    char **waiting_rules; /* during its check: the rules whose other table is not loaded; or NULL */
    GPtrArray *waivers;   /* during its check: the table's Waiver in force; or NULL */
    Partition horizon;    /* during its check: see CheckRequest */
    TableResult *result;  /* NULL until it is done, and if nothing was due */
    int64_t revisits;     /* how many earlier partitions its sync has made due */
    bool made_more_due;   /* those revisits, or another check of its own */
    bool compared;        /* rows were read, and the job has ended */
} Job;

/* Sets job->result, to a summary (result_spool.h). False if the history failed. `progress` may be NULL. */
MUST_CHECK bool job_perform(Checker *checker, Job *job, Progress *progress, GError **error);

/* Tells the partition from all others, as the name of its lease. */
char *job_name(const Job *job);
