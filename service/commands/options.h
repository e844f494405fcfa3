/* The values of a command's options, parsed. */
#pragma once

#include "checks/model/result.h"
#include "service/config/setting.h"

typedef struct Invocation Invocation;

/* An option's last value, or NULL; all of its values, or NULL; whether it was given. */
const char *option_text(const Invocation *call, const char *name);
char *const *option_values(const Invocation *call, const char *name);
bool option_given(const Invocation *call, const char *name);

/* These leave `*value` alone if the option was not given. */
MUST_CHECK bool option_integer(const Invocation *call, const char *name, int64_t min, int64_t max, int64_t *value,
                               GError **error);
MUST_CHECK bool option_duration(const Invocation *call, const char *name, GTimeSpan *value, GError **error);
MUST_CHECK bool option_instant(const Invocation *call, const char *name, GTimeZone *zone, int64_t *value,
                               GError **error);
MUST_CHECK bool option_severity(const Invocation *call, const char *name, Severity *value, GError **error);
MUST_CHECK bool option_level(const Invocation *call, const char *name, Level *value, GError **error);

/* The ids and globs of every --tables, split at commas. `reader` keeps the list. */
MUST_CHECK bool option_tables(const Invocation *call, SettingsReader *reader, char ***patterns, GError **error);

/* Sets each of `settings` that was given as a flag. */
MUST_CHECK bool option_settings(const Invocation *call, SettingsReader *reader, const Setting *settings, void *record,
                                GError **error);
