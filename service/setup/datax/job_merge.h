/* Makes one entry of the jobs that load one table together, and names each entry. */
#pragma once

#include "service/setup/datax/job_file.h"

/* A job that loads another's table in another way moves to `unused`. */
void job_merge(DataxJobs *list);
