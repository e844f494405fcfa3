/* Text in the config's syntax. */
#pragma once

#include "common/error.h"

/* Appends a quoted string. With `verbatim`, a ${ in it is escaped, so that it is not read as a reference. */
void config_write_string(GString *out, const char *text, bool verbatim);

/* Appends ` name = "value";`, or nothing if `value` is NULL. */
void config_write_setting(GString *out, const char *name, const char *value, bool verbatim);
