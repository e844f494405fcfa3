/* Writes a job's result, its partition's next state and its alerts to the history, in one transaction. */
#pragma once

#include "service/schedule/job.h"

typedef struct {
    Job *job; /* its result may be raised by what the history knows, and its `revisits` is set */
    const TrackedPartition *tracked;
    CheckKind kind;

    /* As they were when the check began. See CheckReport. */
    Signal sync;
    bool signal_lost;
    int64_t revisit_as_of;
    int64_t recheck;
    int64_t requested_at;
    bool only_requested; /* its sync has had a verdict, which made the revisits due */

    const char *unconfirmed; /* why Redis could not say, at the end, that no other sync had begun; else NULL */
    const char *discarded;   /* set, to the reason, if the result was discarded */
} JobRecord;

/* A result that the history refuses outright becomes that table's error, so that the other tables go on. */
MUST_CHECK bool record_job(Checker *checker, JobRecord *record, GError **error);

/* Keeps a trace of a finished check, and changes nothing else. */
MUST_CHECK bool record_discarded(Checker *checker, const JobRecord *record, const char *reason, GError **error);

/* An error that belongs to no table, such as a glob whose tables could not be listed. */
MUST_CHECK bool record_failure(Checker *checker, TableResult *failure, GError **error);
