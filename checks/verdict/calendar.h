/* The days on which ordinary tables behave differently. */
#pragma once

#include "checks/model/partition.h"

enum { DAYS_IN_WEEK = 7 };

/* Nothing is learned from fewer earlier days than this, unless so many of them are the same weekday. */
enum { MIN_EARLIER_DAYS = 6, MIN_EARLIER_WEEKS = 3, WEEKS_BACK = 8 };

/* The same hour, if it is an hour. */
Partition days_before(Partition partition, int days);

bool is_weekend(Partition partition);

/* Whether it and the day that many days before are both weekend days, or both working days. */
bool is_same_kind_of_day(Partition partition, int days);

int day_of_month(Partition partition);

/* The last three days of a month and the first three, which hold its last and first working days. */
bool is_near_month_end(Partition partition);
