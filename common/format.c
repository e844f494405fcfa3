#include "common/format.h"

#include "common/moment.h"

#include <inttypes.h>

Shown show_count(int64_t count)
{
    char digits[24];
    const int length = g_snprintf(digits, sizeof digits, "%" PRId64, count);
    Shown shown = {0};
    char *out = shown.text;
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return shown;
}

Shown show_rows(int64_t count)
{
    Shown shown = show_count(count);
    g_strlcat(shown.text, count == 1 ? " row" : " rows", sizeof shown.text);
    return shown;
}

Shown show_share(double part, double whole)
{
    const double percent = whole > 0 ? 100 * part / whole : 100;
    Shown shown;
    if (percent < 0.001)
        g_strlcpy(shown.text, "under 0.001%", sizeof shown.text);
    else
        g_snprintf(shown.text, sizeof shown.text, percent < 100 ? "%.3g%%" : "%.0f%%", MIN(percent, 1e15));
    return shown;
}

Shown show_span(int64_t seconds)
{
    static const struct {
        int64_t seconds;
        const char *name;
    } units[] = {{SECONDS_PER_DAY, "d"}, {SECONDS_PER_HOUR, "h"}, {60, "min"}, {1, "s"}};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(units); seconds %= units[i++].seconds)
        if (seconds >= units[i].seconds)
            g_string_append_printf(text, " %" PRId64 " %s", seconds / units[i].seconds, units[i].name);
    Shown shown;
    g_strlcpy(shown.text, text->len > 0 ? text->str + 1 : "under 1 s", sizeof shown.text);
    return shown;
}
