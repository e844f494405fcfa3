#include "checks/verdict/calendar.h"

enum { MONTH_END_DAYS = 3 };

Partition days_before(Partition partition, int days)
{
    partition.wall -= (int64_t)days * SECONDS_PER_DAY;
    return partition;
}

bool is_weekend(Partition partition)
{
    return partition_weekday(partition) >= G_DATE_SATURDAY;
}

bool is_same_kind_of_day(Partition partition, int days)
{
    return is_weekend(partition) == is_weekend(days_before(partition, days));
}

int day_of_month(Partition partition)
{
    const time_t wall = partition.wall;
    struct tm fields = {0};
    gmtime_r(&wall, &fields);
    return fields.tm_mday;
}

bool is_near_month_end(Partition partition)
{
    return day_of_month(days_before(partition, -MONTH_END_DAYS)) <= 2 * MONTH_END_DAYS;
}
