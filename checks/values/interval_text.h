/* An interval's text, in each of PostgreSQL's styles. */
#pragma once

#include "common/moment.h"

/* The three parts do not convert into each other: months differ in days, and days in hours where clocks change. */
typedef struct {
    int64_t months;
    int64_t days;
    Moment time;
} Interval;

/*
 * Reads "1 year 2 mons -3 days +04:05:06", "@ 1 year 2 mons 3 days 4 hours ago", "+1-2 -3 +4:05:06" and
 * "P1Y2M-3DT4H5M6S". Only seconds may have a fraction.
 */
bool interval_parse(const char *text, size_t length, Interval *interval);

/* In the first of those styles. */
void interval_append(GString *out, const Interval *interval);
