#include "service/config/setting_text.h"

#include "common/format.h"
#include "common/units.h"

#include <inttypes.h>

char *setting_text(const Setting *setting, const void *record)
{
    const void *field = (const char *)record + setting->offset;
    switch (setting->type) {
    case SETTING_SWITCH:
        return g_strdup(*(const bool *)field ? "true" : "false");
    case SETTING_TEXT:
        return g_strdup(*(const char *const *)field);
    case SETTING_LIST:
        return *(char **const *)field ? g_strjoinv(",", *(char **const *)field) : NULL;
    case SETTING_CHOICE:
        return g_strdup(setting->choices[*(const int *)field - setting->min]);
    case SETTING_INT32:
        return g_strdup_printf("%" PRId32, *(const int32_t *)field);
    case SETTING_INT64:
        return g_strdup_printf("%" PRId64, *(const int64_t *)field);
    case SETTING_SIZE:
        return g_format_size_full(*(const uint64_t *)field, G_FORMAT_SIZE_IEC_UNITS);
    case SETTING_DURATION:
        return duration_text(*(const GTimeSpan *)field);
    case SETTING_SHARE:
        return g_strdup(show_share(*(const double *)field, 1).text);
    case SETTING_ZONE:
        return *(GTimeZone *const *)field ? g_strdup(g_time_zone_get_identifier(*(GTimeZone *const *)field)) : NULL;
    default:
        return NULL;
    }
}
