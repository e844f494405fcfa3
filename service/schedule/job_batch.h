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
