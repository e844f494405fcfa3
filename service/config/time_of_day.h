/* A time of day in a setting, such as "09:00". */
#pragma once

#include "common/error.h"

/* A Setting's `parse`. The field is an int64_t: seconds from midnight. */
MUST_CHECK bool setting_parse_time_of_day(const char *text, void *field, GError **error);
