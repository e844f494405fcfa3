/* DataX's built-in transformers, as SQL for the source. */
#pragma once

#include "service/setup/datax/datax_job.h"

/* `columns` are by position in the reader's list. A transformer that SQL cannot repeat becomes a note. */
MUST_CHECK bool job_transformers_apply(const GPtrArray *transformers, JobColumn *columns, guint count, DataxJob *job,
                                       GError **error);
