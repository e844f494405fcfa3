#include "checks/model/partition.h"

enum { FIRST_YEAR = 1900 };

static int64_t grain_seconds(Grain grain)
{
    return grain == GRAIN_HOUR ? SECONDS_PER_HOUR : SECONDS_PER_DAY;
}

/* Group `number` of the pattern, or -1 if it took no part. */
static int32_t matched_number(const GMatchInfo *match, int number)
{
    g_autofree char *digits = g_match_info_fetch(match, number);
    return digits != NULL && *digits != '\0' ? (int32_t)g_ascii_strtoll(digits, NULL, 10) : -1;
}

bool partition_parse(const char *text, Partition *partition, GError **error)
{
    g_autoptr(GRegex) spellings = g_regex_new("^\\s*(\\d{4})(?|(\\d\\d)(\\d\\d)(?:[Tt _-]?(\\d\\d))?"
                                              "|[-/.](\\d\\d?)[-/.](\\d\\d?)(?:[Tt _-](\\d\\d?)(?::00){0,2})?)\\s*$",
                                              G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(spellings, text, 0, &match))
        return FAIL(error, ERROR_USAGE, "'%.60s' is not a date: write 2026-12-24, 20261224 or 2026-12-24T13", text);
    const int32_t year = matched_number(match, 1);
    const int32_t month = matched_number(match, 2);
    const int32_t day = matched_number(match, 3);
    const int32_t hour = matched_number(match, 4);
    if (year < FIRST_YEAR || hour > 23 || !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
        return FAIL(error, ERROR_USAGE, "there is no such %s as '%s'; the order is year, month, day",
                    hour < 0 ? "day" : "hour", text);
    partition->grain = hour < 0 ? GRAIN_DAY : GRAIN_HOUR;
    partition->wall = moment_days_from_civil(year, month, day) * SECONDS_PER_DAY + MAX(hour, 0) * SECONDS_PER_HOUR;
    return true;
}

const char *partition_label(Partition partition, char label[PARTITION_LABEL_SIZE])
{
    g_autofree char *text = partition_format(partition, partition.grain == GRAIN_HOUR ? "%Y-%m-%dT%H" : "%Y-%m-%d");
    g_strlcpy(label, text != NULL ? text : "?", PARTITION_LABEL_SIZE);
    return label;
}

Partition partition_containing(Grain grain, int64_t unix_seconds, GTimeZone *zone)
{
    const int64_t wall = unix_seconds + zone_offset_at(zone, unix_seconds);
    const int64_t size = grain_seconds(grain);
    return (Partition){.grain = grain, .wall = wall - (wall % size + size) % size};
}

Partition partition_add(Partition partition, int64_t steps)
{
    partition.wall += steps * grain_seconds(partition.grain);
    return partition;
}

Partition partition_day(Partition partition)
{
    const int64_t into_day = (partition.wall % SECONDS_PER_DAY + SECONDS_PER_DAY) % SECONDS_PER_DAY;
    return (Partition){.grain = GRAIN_DAY, .wall = partition.wall - into_day};
}

GDateWeekday partition_weekday(Partition partition)
{
    const int64_t week = 7 * SECONDS_PER_DAY;
    const int64_t since_a_monday = partition.wall + 3 * SECONDS_PER_DAY;
    return (GDateWeekday)(G_DATE_MONDAY + (since_a_monday % week + week) % week / SECONDS_PER_DAY);
}

int64_t partition_start(Partition partition, GTimeZone *zone)
{
    return zone_to_utc(zone, partition.wall);
}

int64_t partition_end(Partition partition, GTimeZone *zone)
{
    return partition_start(partition_add(partition, 1), zone);
}

char *partition_format(Partition partition, const char *format)
{
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(partition.wall);
    return start != NULL ? g_date_time_format(start, format) : NULL;
}
