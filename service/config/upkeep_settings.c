#include "service/config/upkeep_settings.h"

#include "common/units.h"
#include "service/config/channel_settings.h"
#include "service/config/time_of_day.h"

const Setting weekly_digest_settings[] = {
    {SETTING("channels", SETTING_LIST, WeeklyDigestSettings, channels), .required = true,
     .help = "The chat or mail channels that get it"},
    {SETTING("weekday", SETTING_CHOICE, WeeklyDigestSettings, weekday), .min = G_DATE_MONDAY, .fallback = "monday",
     CHOICES("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
     .help = "The day to send it"},
    {SETTING("at", SETTING_CUSTOM, WeeklyDigestSettings, at), .parse = setting_parse_time_of_day, .fallback = "09:00",
     .help = "The time to send it"},
    {0},
};

/* "30m" is more likely meant as months than as minutes. */
static bool parse_age(const char *text, void *field, GError **error)
{
    GTimeSpan *age = field;
    if (!duration_parse(text, age, error))
        return false;
    if (*age != 0 && *age < G_TIME_SPAN_DAY)
        return FAIL(error, ERROR_USAGE,
                    "\"%s\" is less than a day; write days or weeks, such as \"90d\", or 0 for ever", text);
    return true;
}

const Setting retention_settings[] = {
    {SETTING("row_values", SETTING_CUSTOM, RetentionSettings, row_values), .parse = parse_age, .fallback = "90d",
     .help = "How long differing rows and groups are kept"},
    {SETTING("metrics", SETTING_CUSTOM, RetentionSettings, metrics), .parse = parse_age, .fallback = "0",
     .help = "How long checks, their metrics and closed incidents are kept"},
    {0},
};

void weekly_digest_check(Config *config, const config_setting_t *root)
{
    for (char **name = config->weekly_digest.channels; name && *name; name++) {
        g_autoptr(GError) problem = NULL;
        if (!channel_check_takes_text(config, *name, &problem))
            settings_problem(config->reader, config_setting_get_member(root, "weekly_digest"), "%s", problem->message);
    }
}
