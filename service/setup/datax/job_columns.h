/* Pairs what a job selects with what it writes, by position, as DataX does. */
#pragma once

#include "service/setup/datax/datax_job.h"
#include "service/setup/datax/job_select.h"

/* Sets the job's `columns`. A constant adds to its `partition` or `constants`, and a dx_filter to its `filter`. */
MUST_CHECK bool job_columns_read(const JobSelect *select, const GPtrArray *transformers, JobVariables *variables,
                                 DataxJob *job, GError **error);
