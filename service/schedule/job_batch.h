/* Performing many jobs at once. */
#pragma once

#include "service/schedule/job.h"

/* An array of Job that frees their results. */
GArray *jobs_new(void);

/* By priority, then the oldest partition first; else as they stand. */
void jobs_sort(GArray *jobs);

/*
 * Performs, in parallel and in order, the sorted jobs that have no result. Alerts are delivered as each priority ends.
 * Once the history has failed or a stop is requested, no other job is begun.
 */
MUST_CHECK bool jobs_perform(Checker *checker, GArray *jobs, GError **error);

/* The same in steps, for a caller that performs them on another thread. `jobs` is borrowed. */
typedef struct JobBatch JobBatch;

JobBatch *job_batch_new(Checker *checker, GArray *jobs);
void job_batch_free(JobBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobBatch, job_batch_free)

MUST_CHECK bool job_batch_perform(JobBatch *batch, GError **error);

/*
 * Adds to two sets: the job_name() of each partition that no other batch should take yet, which `names` must free, and
 * each TableConfig that has a job which has not ended. Thread-safe.
 */
void job_batch_list_held(JobBatch *batch, GHashTable *names, GHashTable *tables);
