#include "service/config/time_of_day.h"

#include "common/moment.h"

#include <string.h>

bool setting_parse_time_of_day(const char *text, void *field, GError **error)
{
    Moment time = {0};
    if (!moment_parse_time(text, strlen(text), &time) || time.seconds < 0 || time.seconds >= SECONDS_PER_DAY)
        return FAIL(error, ERROR_USAGE, "\"%s\" is not a time of day, such as \"09:00\"", text);
    *(int64_t *)field = time.seconds;
    return true;
}
