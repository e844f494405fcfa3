#include "service/schedule/timetable.h"

#include "common/moment.h"

int64_t timetable_end(const TableConfig *table, Partition partition)
{
    return partition_end(partition, table->spec.timezone) * G_USEC_PER_SEC;
}

static int64_t due_time(const TableConfig *table, Partition partition, DueTime due)
{
    int64_t end = timetable_end(table, partition);
    if (due.kind != DUE_CLOCK)
        return end + due.span;
    int64_t wall_end = partition_add(partition, 1).wall;
    int64_t wall = partition_day((Partition){GRAIN_HOUR, wall_end}).wall + due.span / G_USEC_PER_SEC;
    return zone_to_utc(table->spec.timezone, wall < wall_end ? wall + SECONDS_PER_DAY : wall) * G_USEC_PER_SEC;
}

static bool is_checked_by_the_day(const TableConfig *table)
{
    return table->spec.grain == GRAIN_HOUR && table->every >= EVERY_DAY;
}

int64_t timetable_deadline(const TableConfig *table, Partition partition)
{
    return table->signal && table->deadline.kind != DUE_UNSET ? due_time(table, partition, table->deadline) : 0;
}

int64_t timetable_check_time(const TableConfig *table, Partition partition)
{
    if (table->signal && !is_checked_by_the_day(table))
        return 0;
    DueTime at = table->at.kind == DUE_UNSET ? (DueTime){DUE_AFTER_END, MAX(table->lag, 0)} : table->at;
    return due_time(table, is_checked_by_the_day(table) ? partition_day(partition) : partition, at);
}

bool timetable_includes(const TableConfig *table, Partition partition)
{
    if (partition_start(partition, table->spec.timezone) == partition_end(partition, table->spec.timezone))
        return false;
    return table->every != EVERY_WEEK || partition_weekday(partition) == table->weekday;
}

int64_t timetable_source_until(const TableConfig *table, Partition partition)
{
    if (table->baseline == BASELINE_SIGNAL)
        return INT64_MIN;
    return table->max_age ? timetable_end(table, partition) + table->max_age : INT64_MAX;
}

bool timetable_source_has_past(const TableConfig *table)
{
    return spec_picks_by_date(&table->spec, SOURCE);
}
