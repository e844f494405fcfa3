/* The jobs in the text of one DataX file. */
#pragma once

#include "service/setup/datax/datax_job.h"

/* What has been read so far. */
typedef struct {
    GPtrArray *jobs;        /* DataxJob */
    GPtrArray *unused;      /* "FILE: why" */
    GHashTable *parameters; /* the values of variables, by name */
} DataxJobs;

DataxJobs *datax_jobs_new(void);
void datax_jobs_free(DataxJobs *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataxJobs, datax_jobs_free)

void datax_jobs_refuse(DataxJobs *list, const char *origin, const char *why);

/* Adds each of the file's jobs to `jobs` or to `unused`. */
void job_file_read(DataxJobs *list, const char *origin, const char *text);
