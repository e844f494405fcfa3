/* A job's writer: the target's table, its columns, and the partition that a path or a preSql names. */
#pragma once

#include "service/setup/datax/job_plugin.h"

enum { DATAX_MAX_WRITER_TABLES = 64 };

/*
 * Sets the job's `target` and `target_columns`, and adds to its `partition` and `constants`. A writer with several
 * tables takes the one at `position`; `*count` is how many it has.
 */
MUST_CHECK bool job_writer_read(const JobPlugin *writer, JobVariables *variables, guint position, guint *count,
                                DataxJob *job, GError **error);

/* What a value such as '${bizdate}' says of a partition; NULL if it has no variable that is a time. */
const JobVariable *job_partition_value(const char *column, const char *value, JobVariables *variables);

/* Adds `column = literal` to the job's constants. */
void job_add_constant(DataxJob *job, const char *column, const char *value);
