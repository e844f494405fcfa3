/* Merges the partial results of the accumulators, and compares the sides group by group. */
#pragma once

#include "checks/match/quantiles.h"
#include "checks/match/top_k.h"
#include "checks/scan/scan.h"

typedef struct {
    double size;   /* of the difference */
    GBytes *group; /* canonical values */
    char *total[SIDES];
} GroupDifference;

typedef struct {
    Total total[SIDES];
    Total whole;      /* the sum of each group's absolute source total */
    Total difference; /* the sum of each group's absolute difference; `left_out` too */
    int64_t differing_groups;
    TopK worst;           /* GroupDifference */
    Quantiles *quantiles; /* or NULL */
} Sum;

typedef struct {
    size_t width;
    Sum *sums;
    GBytes *watermarks[WATERMARKS][SIDES]; /* a canonical value, or NULL */
} Measures;

void measures_clear(Measures *measures);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measures, measures_clear)

/* With `graded`, only the graded accumulators make up the differences. Replaces what `measures` held. */
MUST_CHECK bool measures_merge(Measures *measures, const Plan *plan, const SideScan scans[SIDES], bool graded,
                               GError **error);

bool measures_differ(const Measures *measures);

/* NULL if there is none. It lives as long as `measures` holds it. */
CanonicalValue measures_watermark(const Measures *measures, Watermark watermark, Side side);
