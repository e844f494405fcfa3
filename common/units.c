#include "common/units.h"

#include "common/moment.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *names; /* with a space before and after each */
    double factor;
} Unit;

static const Unit time_units[] = {
    {" ms ", 1e3},
    {" s sec second seconds ", 1e6},
    {" m min minute minutes ", 60e6},
    {" h hour hours ", 3600e6},
    {" d day days ", 86400e6},
    {" w week weeks ", 604800e6},
    {0},
};

static const Unit size_units[] = {
    {"  b ", 1}, {" k kb kib ", 0x1p10}, {" m mb mib ", 0x1p20}, {" g gb gib ", 0x1p30}, {" t tb tib ", 0x1p40}, {0},
};

/* Reads a number and its unit, and moves past them. */
static bool read_quantity(const char **text, const Unit *units, double *quantity)
{
    const char *at = *text + strspn(*text, " ");
    g_autofree char *digits = g_strndup(at, strspn(at, "0123456789."));
    char *end = NULL;
    double number = g_ascii_strtod(digits, &end);
    if (end == digits || *end)
        return false;
    at += strlen(digits);
    at += strspn(at, " ");
    g_autoptr(GString) name = g_string_new(" ");
    while (g_ascii_isalpha(*at))
        g_string_append_c(name, g_ascii_tolower(*at++));
    g_string_append_c(name, ' ');
    *text = at + strspn(at, " ");
    for (; units->names; units++) {
        if (strstr(units->names, name->str)) {
            *quantity = number * units->factor;
            return true;
        }
    }
    return false;
}

bool duration_parse(const char *text, GTimeSpan *span, GError **error)
{
    double total = 0;
    const char *at = text;
    while (strcmp(text, "0") != 0 && (*at || at == text)) {
        double part = 0;
        if (!read_quantity(&at, time_units, &part))
            return FAIL(error, ERROR_USAGE, "\"%s\" is not a duration, such as 30s, 20m, 1h30m or 3d", text);
        total += part;
    }
    if (total > 36525 * (double)G_TIME_SPAN_DAY)
        return FAIL(error, ERROR_USAGE, "\"%s\" is longer than the limit of 100 years", text);
    *span = llround(total);
    return true;
}

char *duration_text(GTimeSpan span)
{
    int64_t minutes = span / G_TIME_SPAN_MINUTE;
    if (span < 10 * G_TIME_SPAN_SECOND)
        return g_strdup_printf("%.1f s", (double)span / G_TIME_SPAN_SECOND);
    if (minutes < 2)
        return g_strdup_printf("%" PRId64 " s", span / G_TIME_SPAN_SECOND);
    if (minutes < 60)
        return g_strdup_printf("%" PRId64 " min", minutes);
    if (span >= 2 * G_TIME_SPAN_DAY)
        return g_strdup_printf("%" PRId64 " days", span / G_TIME_SPAN_DAY);
    if (minutes % 60 == 0)
        return g_strdup_printf("%" PRId64 " h", minutes / 60);
    return g_strdup_printf("%" PRId64 " h %" PRId64 " min", minutes / 60, minutes % 60);
}

bool size_parse(const char *text, uint64_t *bytes, GError **error)
{
    const char *at = text;
    double size = 0;
    if (!read_quantity(&at, size_units, &size) || *at || size > 0x1p60)
        return FAIL(error, ERROR_USAGE, "\"%s\" is not a size, such as 256MB or 2GB", text);
    *bytes = (uint64_t)size;
    return true;
}

/* Ten digits are seconds and thirteen are milliseconds, so that 20261224 and 2026122413 are not taken for 1970. */
static bool epoch_parse(const char *text, int64_t *micros)
{
    size_t digits = strspn(text, "0123456789");
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if ((digits != 10 && digits != 13) || text[0] != '1' || *end || strpbrk(text, "eE"))
        return false;
    *micros = llround(number * (digits == 10 ? 1e6 : 1e3));
    return true;
}

bool instant_parse(const char *text, GTimeZone *zone, int64_t *micros, GError **error)
{
    if (epoch_parse(text, micros))
        return true;
    Moment moment = {0};
    MomentShape shape = moment_parse(text, strlen(text), &moment);
    g_autoptr(GDateTime) compact = shape == MOMENT_INVALID ? g_date_time_new_from_iso8601(text, zone) : NULL;
    if (compact)
        moment = moment_from_micros(g_date_time_to_unix(compact) * G_USEC_PER_SEC);
    else if (shape != MOMENT_ZONED && moment_is_finite(moment))
        moment.seconds = zone_to_utc(zone, moment.seconds);
    if (moment.seconds < SECONDS_PER_DAY || moment.seconds >= moment_days_from_civil(9999, 1, 1) * SECONDS_PER_DAY ||
        (shape == MOMENT_INVALID && !compact))
        return FAIL(error, ERROR_USAGE, "\"%s\" is not a time, such as 2026-12-25T00:30:00+08:00", text);
    *micros = moment.seconds * G_USEC_PER_SEC + moment.picos / (PICOS_PER_SECOND / G_USEC_PER_SEC);
    return true;
}

char *instant_text(int64_t micros)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, micros);
    return time ? g_date_time_format(time, "%Y-%m-%dT%H:%M:%S.%fZ") : NULL;
}

char *instant_local_text(int64_t micros, GTimeZone *zone)
{
    int64_t seconds = micros / G_USEC_PER_SEC;
    GString *text = g_string_new(NULL);
    moment_append_timestamp(text, (Moment){.seconds = seconds + zone_offset_at(zone, seconds)});
    return g_string_free(text, false);
}
