#include "service/commands/options.h"

#include "common/units.h"
#include "service/commands/help.h"
#include "service/config/table_patterns.h"

#include <inttypes.h>

char *const *option_values(const Invocation *call, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(call->options, name);
    return values ? (char *const *)values->pdata : NULL;
}

bool option_tables(const Invocation *call, SettingsReader *reader, char ***patterns, GError **error)
{
    if (!option_given(call, "tables"))
        return true;
    *patterns =
        settings_keep(reader, table_patterns_parse(option_values(call, "tables"), error), (GDestroyNotify)g_strfreev);
    return *patterns != NULL;
}

const char *option_text(const Invocation *call, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(call->options, name);
    return values ? values->pdata[values->len - 1] : NULL;
}

bool option_given(const Invocation *call, const char *name)
{
    return g_hash_table_contains(call->options, name);
}

bool option_integer(const Invocation *call, const char *name, int64_t min, int64_t max, int64_t *value, GError **error)
{
    const char *text = option_text(call, name);
    return !text || g_ascii_string_to_signed(text, 10, min, max, value, NULL) ||
           FAIL(error, ERROR_USAGE, "--%s: \"%s\" is not a whole number from %" PRId64 " to %" PRId64, name, text, min,
                max);
}

bool option_duration(const Invocation *call, const char *name, GTimeSpan *value, GError **error)
{
    const char *text = option_text(call, name);
    return !text || duration_parse(text, value, error) || FAIL_WITHIN(error, "--%s: ", name);
}

bool option_instant(const Invocation *call, const char *name, GTimeZone *zone, int64_t *value, GError **error)
{
    const char *text = option_text(call, name);
    return !text || instant_parse(text, zone, value, error) || FAIL_WITHIN(error, "--%s: ", name);
}

bool option_severity(const Invocation *call, const char *name, Severity *value, GError **error)
{
    const char *text = option_text(call, name);
    return !text || (severity_parse(text, value) && *value != SEVERITY_NONE) ||
           FAIL(error, ERROR_USAGE, "--%s: \"%s\" is not one of minor, warning, critical", name, text);
}

bool option_level(const Invocation *call, const char *name, Level *value, GError **error)
{
    const char *text = option_text(call, name);
    return !text || level_parse(text, value) ||
           FAIL(error, ERROR_USAGE, "--%s: \"%s\" is not one of L1, L2, L3", name, text);
}

static bool apply_flag(const Invocation *call, const char *name, SettingsReader *reader, const Setting *setting,
                       void *record, GError **error)
{
    if (!setting->flag || !option_given(call, name))
        return true;
    g_autofree char *text = setting->type == SETTING_LIST ? g_strjoinv(",", (char **)option_values(call, name))
                                                          : g_strdup(option_text(call, name));
    return setting_parse(reader, setting, text, record, error) || FAIL_WITHIN(error, "--%s: ", name);
}

static bool apply_flags(const Invocation *call, const char *prefix, SettingsReader *reader, const Setting *settings,
                        void *record, GError **error)
{
    for (; settings->name; settings++) {
        const char *name = option_name_of(prefix, settings);
        bool applied = settings->type == SETTING_GROUP ? apply_flags(call, name, reader, settings->members,
                                                                     (char *)record + settings->offset, error)
                                                       : apply_flag(call, name, reader, settings, record, error);
        if (!applied)
            return false;
    }
    return true;
}

bool option_settings(const Invocation *call, SettingsReader *reader, const Setting *settings, void *record,
                     GError **error)
{
    return apply_flags(call, "", reader, settings, record, error);
}
