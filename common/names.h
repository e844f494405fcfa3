/* Matches the names of tables and columns: across the two sides, against globs, and for suggestions. */
#pragma once

#include "common/error.h"

/*
 * Finds `wanted` among `names`: exactly, else ignoring case, else ignoring underscores too. `*found` is one of
 * `names`, or NULL. Two candidates are an error.
 */
MUST_CHECK bool names_find(const GPtrArray *names, const char *wanted, const char **found, GError **error);

/* The name in lower case without underscores. Two names that names_find() could match fold to the same text. */
char *name_fold(const char *name);

bool name_equal_any_case(const char *first, const char *second);
bool name_equal_without_underscores(const char *first, const char *second); /* and in any case */

/* A quick test, for long lists. If true, they differ in a letter or digit, and neither is the start of the other. */
bool names_plainly_differ(const char *first, const char *second);

bool name_is_glob(const char *pattern);

/* Globs have * and ?, and ignore case. A NULL list matches nothing. */
bool name_matches(const char *glob, const char *name);
bool name_matches_any(char *const *globs, const char *name);

/* The name that `wanted` is most likely a mistyping of, or NULL if none is close. */
const char *names_nearest(const GPtrArray *names, const char *wanted);

/* Splits [schema.]name; `*schema` is NULL if there is none. Either part may stand in double quotes. */
void name_split(const char *qualified, char **schema, char **name);
char *name_without_schema(const char *qualified);

/* A copy of `name`, in double quotes if it has a character that is special to name_split() or name_is_glob(). */
char *name_quote_if_special(const char *name);

/* The reverse of name_split(). `schema` may be NULL. */
char *name_qualify(const char *schema, const char *name);

/* For sorting an array of strings byte by byte: each argument points to a `char *`. */
int name_compare_indirect(const void *first, const void *second);
