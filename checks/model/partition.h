/* The day or hour that a check is about. */
#pragma once

#include "common/error.h"
#include "common/moment.h"

#include <stdint.h>

typedef enum { GRAIN_DAY, GRAIN_HOUR } Grain;

typedef struct {
    Grain grain;
    int64_t wall; /* its start on the business's wall clock, in seconds since 1970-01-01 00:00 */
} Partition;

enum { PARTITION_LABEL_SIZE = 16 };

/* Reads 2026-12-24, 20261224, 2026/12/24, 2026-12-24T13 and 2026122413. */
MUST_CHECK bool partition_parse(const char *text, Partition *partition, GError **error);

/* Writes 2026-12-24 or 2026-12-24T13, and returns `label`. */
const char *partition_label(Partition partition, char label[PARTITION_LABEL_SIZE]);

Partition partition_containing(Grain grain, int64_t unix_seconds, GTimeZone *zone);
Partition partition_add(Partition partition, int64_t steps);
Partition partition_day(Partition partition); /* the day that it is, or is in */
GDateWeekday partition_weekday(Partition partition);

/* Unix seconds, half open. An hour that the clocks skip has start = end. */
int64_t partition_start(Partition partition, GTimeZone *zone);
int64_t partition_end(Partition partition, GTimeZone *zone);

/* Its start through a strftime format; NULL if the format is not valid. */
char *partition_format(Partition partition, const char *format);
