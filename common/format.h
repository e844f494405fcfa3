/* Counts, shares and spans of time as people read them. */
#pragma once

#include <stdint.h>

/* A string returned by value, so that nothing needs freeing. Use it within the expression: show_count(n).text. */
typedef struct {
    char text[48];
} Shown;

Shown show_count(int64_t count);             /* 1,234 */
Shown show_rows(int64_t count);              /* 1 row; 1,234 rows */
Shown show_share(double part, double whole); /* 12.5%; under 0.001% */
Shown show_span(int64_t seconds);            /* 8 h; 5 h 30 min */
