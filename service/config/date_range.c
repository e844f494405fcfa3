#include "service/config/date_range.h"

#include "common/clock.h"

#include <string.h>

bool dates_parse_one(const char *written, GTimeZone *zone, Partition *partition, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(written));
    int64_t now = clock_now() / G_USEC_PER_SEC;
    if (g_ascii_strcasecmp(text, "today") == 0)
        *partition = partition_containing(GRAIN_DAY, now, zone);
    else if (g_ascii_strcasecmp(text, "yesterday") == 0)
        *partition = partition_add(partition_containing(GRAIN_DAY, now, zone), -1);
    else if (g_ascii_strcasecmp(text, "last-hour") == 0)
        *partition = partition_containing(GRAIN_HOUR, now - SECONDS_PER_HOUR, zone);
    else
        return partition_parse(text, partition, error) || FAIL_WITHIN(error, "--date: ");
    return true;
}

bool dates_parse(const char *text, GTimeZone *zone, DateRange *range, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(text ? text : "yesterday", "..", 2);
    if (!ends[0])
        return FAIL(error, ERROR_USAGE, "--date is empty: write a date such as 2026-12-24, or yesterday");
    if (!dates_parse_one(ends[0], zone, &range->first, error))
        return false;
    if (!dates_parse_one(ends[ends[1] ? 1 : 0], zone, &range->last, error))
        return false;
    int64_t seconds = partition_add(range->last, 1).wall - range->first.wall;
    if (seconds <= 0)
        return FAIL(error, ERROR_USAGE, "--date: the range %s ends before it begins", text);
    return seconds <= (int64_t)MAX_RANGE_DAYS * SECONDS_PER_DAY ||
           FAIL(error, ERROR_USAGE, "--date: the range %s is longer than the limit of %d days", text, MAX_RANGE_DAYS);
}

bool dates_parse_day(const char *text, GTimeZone *zone, Partition *day, GError **error)
{
    DateRange range;
    if (!dates_parse(text, zone, &range, NULL) || range.first.grain != GRAIN_DAY || range.first.wall != range.last.wall)
        return FAIL(error, ERROR_USAGE, "\"%s\" is not one day, such as 2026-12-24, yesterday or today", text);
    *day = range.first;
    return true;
}

GArray *dates_partitions(DateRange range, const TableSpec *table)
{
    GArray *partitions = g_array_new(false, false, sizeof(Partition));
    if (table->grain == GRAIN_DAY && (range.first.grain == GRAIN_HOUR || range.last.grain == GRAIN_HOUR))
        return partitions;
    int64_t end = partition_add(range.last, 1).wall;
    for (Partition each = {.grain = table->grain, .wall = range.first.wall}; each.wall < end;
         each = partition_add(each, 1))
        if (partition_start(each, table->timezone) < partition_end(each, table->timezone))
            g_array_append_val(partitions, each);
    return partitions;
}

bool dates_refuse(DateRange range, const TableSpec *table, GError **error)
{
    char label[PARTITION_LABEL_SIZE];
    partition_label(range.first.grain == GRAIN_HOUR ? range.first : range.last, label);
    return FAIL(error, ERROR_USAGE, "--date: %s has no partition %s: %s", table->id, label,
                table->grain == GRAIN_DAY ? "its partitions are days" : "the clocks skip that hour");
}

void dates_label_bounds(DateRange range, char first[PARTITION_LABEL_SIZE], char last[PARTITION_LABEL_SIZE])
{
    partition_label(range.first, first);
    partition_label((Partition){.grain = GRAIN_HOUR, .wall = partition_add(range.last, 1).wall - SECONDS_PER_HOUR},
                    last);
}
