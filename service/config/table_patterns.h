/* The value of --tables. */
#pragma once

#include "common/error.h"

/* The ids and globs in `values`, each of which may hold several with commas between them. */
char **table_patterns_parse(char *const *values, GError **error);
