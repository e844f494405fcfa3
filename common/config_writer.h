/* Text in the config's syntax. */
#pragma once

#include "common/error.h"

/* Whether a text is printable and not empty, and so can be a setting's value. */
bool config_can_hold(const char *text);

/* Appends a quoted string. With `verbatim`, a ${ in it is escaped, so that it is not read as a reference. */
void config_write_string(GString *out, const char *text, bool verbatim);

/* Appends ` name = "value";`, or nothing if `value` is NULL. */
void config_write_setting(GString *out, const char *name, const char *value, bool verbatim);

/* Appends ` name = ["a", "b"];`, verbatim, or nothing if the list is empty. */
void config_write_list(GString *out, const char *name, const GPtrArray *values);
