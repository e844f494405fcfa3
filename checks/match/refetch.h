/* The second pass: reads again, whole, the rows whose keys the survey found to differ. */
#pragma once

#include "checks/match/key_diff.h"

typedef struct {
    const Pass *first_pass; /* its narrowing also holds here */
    const KeyDiff *key_diff;
    bool expects_change; /* a side may by now have rows of keys that it lacked */
    int64_t as_of;       /* if rows can be in flight; else 0 */
} Refetch;

/*
 * Takes every differing key if the survey has a filter of them, and otherwise those that it kept. Sets
 * `*looked_outside` if the keys of extra rows were also sought beyond the source's filter.
 */
MUST_CHECK bool refetch_rows(const Refetch *request, SideScan scans[SIDES], bool *looked_outside, GError **error);
