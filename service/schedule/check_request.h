/* Turns a job into a CheckRequest, and runs it. */
#pragma once

#include "service/schedule/job.h"

/* Up to when the target should hold the source's changes; 0 if that is not known. */
int64_t sync_as_of(const TableConfig *table, const Signal *signal, const PartitionState *state);

/* Why the source cannot be the baseline of this partition, or NULL if it can. */
const char *signal_baseline_reason(const TableConfig *table, Partition partition);

/* Checks the job's partition. NULL if the history failed. */
TableResult *job_compare(Checker *checker, Job *job, const Signal *signal, const PartitionState *state,
                         Progress *progress, GError **error);

/* What the run that this one resumes found, if the signal, waivers and schema are the same. Else `*result` is NULL. */
MUST_CHECK bool job_resume_result(Checker *checker, const Job *job, const Signal *signal, TableResult **result,
                                  GError **error);
