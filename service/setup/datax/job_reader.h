/* A job's reader: the source's tables, its filter, and what it selects. */
#pragma once

#include "service/setup/datax/job_plugin.h"
#include "service/setup/datax/job_select.h"

/*
 * Sets the job's `sources`, and its `filter` or its `query`. Gives the first SELECT, whose items are the columns.
 * `targets` is how many tables the writer has.
 */
JobSelect *job_reader_read(const JobPlugin *reader, JobVariables *variables, guint targets, guint *allowance,
                           DataxJob *job, GError **error);
