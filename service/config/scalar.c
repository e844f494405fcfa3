#include "service/config/scalar.h"

#include "common/secret.h"
#include "common/units.h"

#include <inttypes.h>
#include <string.h>

static bool parse_switch(const char *text, bool *field, GError **error)
{
    bool on = g_ascii_strcasecmp(text, "true") == 0;
    if (!on && g_ascii_strcasecmp(text, "false") != 0)
        return FAIL(error, ERROR_USAGE, "\"%s\" is neither true nor false", text);
    *field = on;
    return true;
}

static bool parse_choice(const Setting *setting, const char *text, int *field, GError **error)
{
    for (int i = 0; setting->choices[i]; i++) {
        if (g_ascii_strcasecmp(text, setting->choices[i]) == 0) {
            *field = (int)setting->min + i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)setting->choices);
    return FAIL(error, ERROR_USAGE, "\"%s\" is not one of %s", text, choices);
}

static bool parse_integer(const Setting *setting, const char *text, void *field, GError **error)
{
    bool narrow = setting->type == SETTING_INT32;
    int64_t widest = narrow ? INT32_MAX : INT64_MAX;
    int64_t max = setting->max ? setting->max : widest;
    gint64 number = 0;
    if (!g_ascii_string_to_signed(text, 10, setting->min, max, &number, NULL))
        return FAIL(error, ERROR_USAGE, "\"%s\" is not a whole number from %" PRId64 " to %" PRId64, text, setting->min,
                    max);
    if (narrow)
        *(int32_t *)field = (int32_t)number;
    else
        *(int64_t *)field = number;
    return true;
}

static char *size_text(int64_t bytes)
{
    return g_format_size_full((guint64)bytes, G_FORMAT_SIZE_IEC_UNITS);
}

static bool parse_quantity(const Setting *setting, const char *text, int64_t *field, GError **error)
{
    bool is_size = setting->type == SETTING_SIZE;
    int64_t value = 0;
    if (!(is_size ? size_parse(text, (uint64_t *)&value, error) : duration_parse(text, &value, error)))
        return false;
    bool low = value < setting->min;
    if (low || (setting->max && value > setting->max)) {
        g_autofree char *bound = (is_size ? size_text : duration_text)(low ? setting->min : setting->max);
        return FAIL(error, ERROR_USAGE, "\"%s\" is %s than %s", text, low ? "less" : "more", bound);
    }
    *field = value;
    return true;
}

static bool parse_share(const char *text, double *field, GError **error)
{
    char *end = NULL;
    double share = g_ascii_strtod(text, &end);
    bool percent = strcmp(end, "%") == 0;
    if (percent)
        share /= 100;
    if ((*end && !percent) || !(share > 0 && share <= 1))
        return FAIL(error, ERROR_USAGE, "\"%s\" is not a share above 0 and up to 1, such as 0.1 or \"10%%\"", text);
    *field = share;
    return true;
}

/* GLib also takes POSIX rules, in which UTC+8 means eight hours west: hardly ever what was meant. */
static bool parse_zone(SettingsReader *reader, const char *text, GTimeZone **field, GError **error)
{
    bool posix_rule = g_ascii_isalpha(*text) && !strchr(text, '/') && strpbrk(text, "0123456789");
    const char *name = g_ascii_strcasecmp(text, "UTC") == 0 ? "UTC" : text;
    GTimeZone *zone = *text && *text != '/' && !posix_rule ? g_time_zone_new_identifier(name) : NULL;
    if (!zone)
        return FAIL(error, ERROR_USAGE, "\"%s\" is not a time zone, such as Asia/Shanghai, UTC or +08:00", text);
    *field = settings_keep(reader, zone, (GDestroyNotify)g_time_zone_unref);
    return true;
}

static bool parse_list(SettingsReader *reader, const Setting *setting, const char *text, char ***field, GError **error)
{
    char **items = settings_keep(reader, g_strsplit(text, ",", -1), (GDestroyNotify)g_strfreev);
    for (char **item = items; *item; item++) {
        if (!*g_strstrip(*item))
            return FAIL(error, ERROR_USAGE, "\"%s\" has an empty item", text);
        if (setting->check && !setting->check(*item, error))
            return false;
    }
    *field = items;
    return true;
}

static bool parse_text(const Setting *setting, const char *text, const char **field, GError **error)
{
    if (setting->check && !setting->check(text, error))
        return false;
    *field = text;
    return true;
}

bool scalar_parse(SettingsReader *reader, const Setting *setting, const char *text, void *field, GError **error)
{
    if (setting->secret)
        secret_register(text);
    switch (setting->type) {
    case SETTING_SWITCH:
        return parse_switch(text, field, error);
    case SETTING_TEXT:
        return parse_text(setting, text, field, error);
    case SETTING_LIST:
        return parse_list(reader, setting, text, field, error);
    case SETTING_CHOICE:
        return parse_choice(setting, text, field, error);
    case SETTING_INT32:
    case SETTING_INT64:
        return parse_integer(setting, text, field, error);
    case SETTING_SIZE:
    case SETTING_DURATION:
        return parse_quantity(setting, text, field, error);
    case SETTING_SHARE:
        return parse_share(text, field, error);
    case SETTING_ZONE:
        return parse_zone(reader, text, field, error);
    default:
        return setting->parse(text, field, error);
    }
}
