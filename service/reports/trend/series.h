/* A few numbers in the order of their days: a GArray of double. */
#pragma once

#include <glib.h>
#include <stdbool.h>

GArray *series_new(void);
void series_add(GArray *series, double value);
double series_at(const GArray *series, guint index);

/* Of `count` values from `first` on; `count` is at least 1. */
double series_median(const GArray *series, guint first, guint count);

/* The medians of the first and the last third, so that one odd day makes no trend. */
typedef struct {
    double early;
    double late;
    bool steady; /* most pairs of days rise */
} SeriesRise;

SeriesRise series_rise(const GArray *series);
