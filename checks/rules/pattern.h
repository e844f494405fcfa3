/* A rule's regular expression, in PCRE2's syntax. It is searched for, and $ matches only at the very end. */
#pragma once

#include "common/error.h"

#include <stddef.h>

enum { MAX_PATTERN_BYTES = 2000, MAX_MATCHED_BYTES = 65535 };

/* For one thread. */
typedef struct TextPattern TextPattern;

TextPattern *text_pattern_new(const char *text, GError **error);
void text_pattern_free(TextPattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextPattern, text_pattern_free)

/*
 * Nothing is found in a text that is not UTF-8. Fails for a text over MAX_MATCHED_BYTES, and for a search that
 * backtracks far more than the text's length needs.
 */
MUST_CHECK bool text_pattern_search(TextPattern *pattern, const char *text, size_t length, bool *found, GError **error);
