#include "service/reports/formatting.h"

#include "common/format.h"
#include "common/units.h"

Shown count_with_noun(int64_t count, const char *noun)
{
    Shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%s %s%s", show_count(count).text, noun, count == 1 ? "" : "s");
    return shown;
}

void append_item(GString *list, const char *separator, const char *format, ...)
{
    if (list->len)
        g_string_append(list, separator);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(list, format, arguments);
    va_end(arguments);
}

json_t *local_time_json(int64_t micros, GTimeZone *zone)
{
    g_autofree char *time = instant_local_text(micros, zone);
    return json_sprintf("%.16s (%s)", time, g_time_zone_get_identifier(zone));
}
