#include "common/clock.h"

#include "common/units.h"

static GTimeSpan offset;

bool clock_init(GError **error)
{
    const char *text = g_getenv("ODSRECON_NOW");
    if (!text || !*text)
        return true;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    int64_t start = 0;
    if (!instant_parse(text, utc, &start, error))
        return FAIL_WITHIN(error, "ODSRECON_NOW: ");
    offset = start - g_get_real_time();
    return true;
}

int64_t clock_now(void)
{
    return g_get_real_time() + offset;
}
