/*
 * JSON as DataX reads it: with comments, spare commas, single quotes, unquoted names, line breaks in strings, and
 * variables in place of values.
 */
#pragma once

#include "common/error.h"
#include "common/json_util.h"

enum { LENIENT_JSON_MAX_DEPTH = 32, LENIENT_JSON_MAX_VALUES = 200000 };

/* Every value but null, a list or an object becomes a string. An error gives a line, and quotes none of the text. */
json_t *lenient_json_parse(const char *text, GError **error);
