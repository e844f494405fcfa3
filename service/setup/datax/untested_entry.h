/* The entry of a job whose rows cannot be sampled: what the job says, marked as untested. */
#pragma once

#include "service/setup/datax/job_connections.h"

/* One line: the entry, a comma and a comment. It describes the source's table if that can be reached. */
char *untested_entry_text(const DataxJob *job, JobConnections *connections, GError **error);
