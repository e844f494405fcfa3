/* A job's WHERE, split into the conditions that pick the day and those that hold every day. */
#pragma once

#include "service/setup/datax/job_sql.h"

typedef struct {
    char *undated; /* NULL if there is none */
    bool is_dated;
    char *dated;            /* with placeholders. NULL also if a variable has none */
    char *cut_column;       /* the only column in the dated conditions, if they give it a lower bound; else NULL */
    const char *cut_format; /* static: epoch_s, epoch_ms, epoch_us or NULL */
    bool is_run_day;        /* its range starts on the day that the job runs, not on the day before */
    bool is_one_day;        /* nothing shifts or widens the range of `cut_column` */
} JobFilter;

MUST_CHECK bool job_filter_read(SqlSpan where, const JobSqlStyle *style, JobFilter *filter, GError **error);
void job_filter_clear(JobFilter *filter);

/* Both parts; NULL if there is neither. */
char *job_filter_whole(const JobFilter *filter);
