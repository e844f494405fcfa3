/* When things fall due for a table's partition. Times are Unix microseconds. */
#pragma once

#include "service/config/table_settings.h"

int64_t timetable_end(const TableConfig *table, Partition partition);

/* 0 if the table has no deadline, or no signal to miss it with. */
int64_t timetable_deadline(const TableConfig *table, Partition partition);

/* The earliest time at which tick checks it: `at` for a table with no signal. 0 if its signal is enough. */
int64_t timetable_check_time(const TableConfig *table, Partition partition);

/* False for an hour that the clocks skip, and for the six days on which a weekly table is not checked. */
bool timetable_includes(const TableConfig *table, Partition partition);

/* Until when the source still shows that partition, by the table's `baseline` and `max_age`. */
int64_t timetable_source_until(const TableConfig *table, Partition partition);

/* Whether the source's rows depend on the partition. If not, only the newest one can be compared with it. */
bool timetable_source_has_past(const TableConfig *table);
