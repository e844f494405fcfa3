/* Finds the job files under a folder. */
#pragma once

#include "service/setup/datax/job_file.h"

/* Reads each *.json and *.job, in order of name, or the one file that `path` names. Hidden ones are passed over. */
MUST_CHECK bool job_folder_read(DataxJobs *list, const char *path, GError **error);
