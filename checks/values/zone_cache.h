/* A time zone's conversions, quick enough for every row. For one thread. */
#pragma once

#include "common/moment.h"

typedef struct Clock Clock;

Clock *clock_new(GTimeZone *zone);
void clock_free(Clock *clock);

/* As zone_to_utc(). */
int64_t clock_to_utc(Clock *clock, int64_t wall_seconds);
int64_t clock_to_wall(Clock *clock, int64_t utc_seconds);
