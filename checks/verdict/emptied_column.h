/* Telling a column that has lost its values from one that is often NULL. */
#pragma once

#include "checks/verdict/calendar.h"

enum { NULLS_DAYS_BACK = WEEKS_BACK * DAYS_IN_WEEK };

/* The counts are of the sample, if there was one. */
typedef struct {
    int64_t rows;
    int64_t nulls;
    double sampled; /* the share of keys that was read; 0 if the column was not read that day */
} DayNulls;

typedef struct {
    Partition partition;
    DayNulls days[NULLS_DAYS_BACK + 1]; /* by days before the partition; [0] is its own */
} NullHistory;

/* Whether the day that many days back is worth reading: the last two weeks, and the same weekday before them. */
bool null_history_needs(int back);

/* More than half are NULL, of enough rows to tell. Only such a column can be emptied. */
bool is_mostly_null(DayNulls day);

/* `*usual_share` is the share of NULLs that it used to have, and is valid only if it is emptied. */
bool column_is_emptied(const NullHistory *history, double *usual_share);
