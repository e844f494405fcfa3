/* The value of --date. */
#pragma once

#include "checks/model/spec.h"

enum { MAX_RANGE_DAYS = 3660 };

/* Both ends are included. */
typedef struct {
    Partition first;
    Partition last;
} DateRange;

/* A day or an hour, `yesterday`, `today` or `last-hour`. */
MUST_CHECK bool dates_parse_one(const char *written, GTimeZone *zone, Partition *partition, GError **error);

/* One of those, or A..B. NULL is yesterday. */
MUST_CHECK bool dates_parse(const char *text, GTimeZone *zone, DateRange *range, GError **error);

/* The same, if it comes to one whole day. */
MUST_CHECK bool dates_parse_day(const char *text, GTimeZone *zone, Partition *day, GError **error);

/* Partition: a day stands for the hours of an hourly table. A range with an hour in it has none for a daily table. */
GArray *dates_partitions(DateRange range, const TableSpec *table);

/* For a range in which the table has no partition: sets the error, and returns false. */
bool dates_refuse(DateRange range, const TableSpec *table, GError **error);

/* The lowest and highest label, in text order, of any day or hour in the range. */
void dates_label_bounds(DateRange range, char first[PARTITION_LABEL_SIZE], char last[PARTITION_LABEL_SIZE]);
