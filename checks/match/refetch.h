/* The second pass: reads again, whole, the rows whose keys differed in the first. */
#pragma once

#include "checks/match/key_diff.h"

typedef struct {
    const Pass *first_pass; /* its narrowing also holds here */
    const KeyDiff *key_diff;
    bool expects_change; /* a side may by now have rows of keys that it lacked */
    int64_t as_of;       /* if rows can be in flight; else 0 */
} Refetch;

/*
 * Fetches every differing key if the KeyDiff has `all_keys`, and otherwise the sample that it kept. Sets
 * `*looked_outside` if the keys of extra rows were also sought outside the source's filter.
 */
MUST_CHECK bool refetch_rows(const Refetch *request, SideScan scans[SIDES], bool *looked_outside, GError **error);
