/* Pairs off the rows of the first pass by key and digest: exact counts, and which keys differ. */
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
    int64_t *lenient;             /* by column: pairs of rows in which NULL stood for something else */
    Best keys[ROW_KINDS];         /* DifferingKey, lowest hash first: an even sample, the same in every run */
    KeyFilter *all_keys;          /* or NULL */
} Survey;

void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* Keeps `kept_keys` of each kind, and with `filter_all` also a filter of every differing key. */
MUST_CHECK bool survey_match(Survey *survey, const Pass *pass, const Reading readings[SIDES], guint kept_keys,
                             bool filter_all, GError **error);

static inline int64_t survey_differing_rows(const Survey *survey)
{
    return survey->kind[ROW_MISSING] + survey->kind[ROW_EXTRA] + survey->kind[ROW_CHANGED];
}

/* Whether `keys` has every differing key. */
bool survey_has_all_keys(const Survey *survey);
