/* How tables and columns pair by name. */
#pragma once

#include "common/error.h"

/*
 * Finds `wanted` among `names`: exactly, else ignoring case, else ignoring underscores too. `*found` is one of
 * `names`, or NULL. Two candidates are an error.
 */
MUST_CHECK bool names_find(const GPtrArray *names, const char *wanted, const char **found, GError **error);

/* Lower case with no underscores: names that can pair have the same. */
char *name_fold(const char *name);

bool name_is_glob(const char *pattern);

/* Globs have * and ?, and ignore case. A NULL list matches nothing. */
bool name_matches(const char *glob, const char *name);
bool name_matches_any(char *const *globs, const char *name);

/* The name that `wanted` is most likely a mistyping of, or NULL if none is close. */
const char *names_nearest(const GPtrArray *names, const char *wanted);

/* Splits [schema.]name; `*schema` is NULL if there is none. Either part may stand in double quotes. */
void name_split(const char *qualified, char **schema, char **name);

/* `name`, in double quotes if name_split() or name_is_glob() would read more into it. */
char *name_protect(const char *name);
