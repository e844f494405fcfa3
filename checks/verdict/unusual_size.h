/* Telling an unusual row count from chance, and from a table's own rhythm. */
#pragma once

#include "checks/verdict/calendar.h"

/* Whether `rows` is further from `usual` than a count varies by chance, which for a small table is a large share. */
bool size_differs_beyond_chance(double rows, double usual);

enum { SIZE_DAYS_BACK = (WEEKS_BACK + 1) * DAYS_IN_WEEK };

typedef struct {
    double rows;    /* scaled up from a sample */
    double sampled; /* the share of keys that was read; 0 if the day has no verdict */
} DaySize;

typedef struct {
    Partition partition;
    DaySize days[SIZE_DAYS_BACK + 1]; /* by days before the partition; [0] is its own */
} SizeHistory;

typedef struct {
    double rows;
    bool of_weekday; /* else it is of other days, as this weekday has not been seen */
} UsualSize;

/* Whether the partition is `factor` times larger or smaller than usual. `*usual` is valid only if it is. */
bool size_is_unusual(const SizeHistory *history, double factor, UsualSize *usual);
