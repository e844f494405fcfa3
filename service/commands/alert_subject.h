/* The TABLE and --date of `ack` and `silence`. */
#pragma once

#include "service/commands/command.h"

/* Refuses a name that is no glob, and no table, connection or channel of the config. */
MUST_CHECK bool subject_check(const Config *config, const char *name, GError **error);

/* The label of --date, for the caller to free; `*label` is NULL if that was not given. */
MUST_CHECK bool subject_partition(const Invocation *call, const Config *config, char **label, GError **error);
