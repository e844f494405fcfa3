#include "service/reports/trend/review_scope.h"

#include "common/clock.h"
#include "common/names.h"
#include "service/config/date_range.h"
#include "service/config/table_patterns.h"

enum { LAST_YEAR = 9999 };

static bool read_day(const char *option, const char *text, GTimeZone *zone, Partition *day, GError **error)
{
    return dates_parse_day(text, zone, day, error) || FAIL_WITHIN(error, "--%s: ", option);
}

/* The window ends on `until`, or else after `days`, or else yesterday. */
static bool start_from(const ReviewOptions *options, GTimeZone *zone, ReviewScope *scope, GError **error)
{
    Partition first = {0};
    if (!read_day("from", options->from, zone, &first, error))
        return false;
    const Partition yesterday = partition_add(partition_containing(GRAIN_DAY, clock_now() / G_USEC_PER_SEC, zone), -1);
    if (!options->until && options->days)
        scope->last = partition_add(first, (int64_t)scope->days - 1);
    else if (!options->until)
        scope->last = first.wall > yesterday.wall ? first : yesterday;
    const int64_t days = (scope->last.wall - first.wall) / SECONDS_PER_DAY + 1;
    if (days < 1)
        return FAIL(error, ERROR_USAGE, "--from: the window ends before it begins");
    if (scope->last.wall > moment_days_from_civil(LAST_YEAR, G_DATE_DECEMBER, 31) * SECONDS_PER_DAY)
        return FAIL(error, ERROR_USAGE, "--from: the window ends after the year %d", LAST_YEAR);
    if (days > REVIEW_MAX_DAYS)
        return FAIL(error, ERROR_USAGE, "--from: the window is longer than the limit of %d days", REVIEW_MAX_DAYS);
    scope->days = (guint)days;
    return true;
}

static bool read_window(const ReviewOptions *options, GTimeZone *zone, ReviewScope *scope, GError **error)
{
    gint64 days = REVIEW_DEFAULT_DAYS;
    if (options->days && !g_ascii_string_to_signed(options->days, 10, 1, REVIEW_MAX_DAYS, &days, NULL))
        return FAIL(error, ERROR_USAGE, "--days: \"%s\" is not a whole number from %d to %d", options->days, 1,
                    REVIEW_MAX_DAYS);
    scope->days = (guint)days;
    scope->has_last = options->until || options->from;
    if (options->until && !read_day("until", options->until, zone, &scope->last, error))
        return false;
    return options->from ? start_from(options, zone, scope, error) : true;
}

static bool is_an_owner(const Config *config, const char *name)
{
    for (guint i = 0; i < config->entries->len; i++) {
        const char *owner = ((const TableConfig *)config->entries->pdata[i])->spec.owner;
        if (owner && name_equal_any_case(owner, name))
            return true;
    }
    return false;
}

/* Commas part owners, except in an owner's own name. */
static bool read_owners(const Config *config, char *const *values, char ***owners, GError **error)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (char *const *value = values; *value; value++) {
        if (!**value || !g_utf8_validate(*value, -1, NULL))
            return FAIL(error, ERROR_USAGE, "--owner: write names or globs, such as payments,growth-*");
        g_auto(GStrv) names = g_strsplit(*value, ",", is_an_owner(config, *value) ? 1 : -1);
        for (char **name = names; *name; name++)
            g_strv_builder_add(list, g_strstrip(*name));
    }
    *owners = g_strv_builder_end(list);
    return true;
}

bool review_scope_read(const Config *config, const ReviewOptions *options, ReviewScope *scope, GError **error)
{
    if (!read_window(options, config->timezone, scope, error))
        return false;
    scope->filter.tables = options->tables ? table_patterns_parse(options->tables, error) : NULL;
    if (options->tables && !scope->filter.tables)
        return false;
    return options->owners ? read_owners(config, options->owners, &scope->filter.owners, error) : true;
}

void review_scope_clear(ReviewScope *scope)
{
    g_strfreev(scope->filter.tables);
    g_strfreev(scope->filter.owners);
}
