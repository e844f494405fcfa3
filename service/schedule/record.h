/* A job's result into the history and the outbox, in one transaction. */
#pragma once

#include "service/schedule/checker.h"

typedef struct {
    Job *job; /* its result may be raised by what the history knows, and its `revisits` is set */
    const Signal *signal;
    CheckKind kind;
    int64_t revisit_as_of; /* the partition's, when the check began */
} Record;

MUST_CHECK bool record_job(Checker *checker, const Record *record, GError **error);

/* An error that belongs to no table, such as a glob whose tables could not be listed. */
MUST_CHECK bool record_failure(Checker *checker, TableResult *failure, GError **error);

/* Tick need not look at the partition again, unless it has fallen due anew since `seen`. */
MUST_CHECK bool record_not_due(Checker *checker, const Job *job, const PartitionState *seen, GError **error);
