/* Matches the records of the first pass by key and digest, which gives exact counts and the keys that differ. */
#pragma once

#include "checks/match/top_k.h"
#include "checks/scan/scan.h"

typedef struct {
    uint64_t hash;
    int64_t rows[SIDES];
    size_t length;
    const char *bytes;
} DifferingKey;

typedef struct {
    int64_t kind[ROW_KINDS];
    int64_t distinct_keys[SIDES]; /* not counting NULL ones */
    int64_t null_keys[SIDES];     /* rows */
    int64_t repeated_keys;        /* that the source has once, and the target more often */
    int64_t repeated_rows;        /* the extra rows of those keys */
    int64_t orphan_rows;          /* extra rows whose key the source lacks */
    int64_t *lenient;             /* by column: pairs equal only because NULL matched an empty value */
    TopK keys[ROW_KINDS];         /* DifferingKey, lowest hash first: an even sample, the same in every run */
    KeyFilter *all_keys;          /* or NULL */
} KeyDiff;

void key_diff_clear(KeyDiff *key_diff);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyDiff, key_diff_clear)

/* Keeps `kept_keys` of each kind, and with `filter_all` also a filter of every differing key. */
MUST_CHECK bool key_diff_compute(KeyDiff *key_diff, const Pass *pass, const SideScan scans[SIDES], guint kept_keys,
                                 bool filter_all, GError **error);

static inline int64_t key_diff_differing_rows(const KeyDiff *key_diff)
{
    return key_diff->kind[ROW_MISSING] + key_diff->kind[ROW_EXTRA] + key_diff->kind[ROW_CHANGED];
}

/* Whether `keys` has every differing key. */
bool key_diff_has_all_keys(const KeyDiff *key_diff);
