/* Decides what each pair of rows amounts to, once tolerances and rows in flight are allowed for. */
#pragma once

#include "checks/match/fetched_row.h"
#include "checks/match/pairs.h"

typedef struct {
    const Record *key;
    const Row *row[SIDES]; /* NULL on the side that lacks it */
    const Row *outside;
    int64_t count;
    DifferenceKind kind;
    const bool *differs; /* by column, of a changed pair: beyond any tolerance */
    bool counts;         /* false if it differs only in columns that are measured and not hashed */
    bool in_flight;
} Judged;

typedef struct {
    bool (*row)(void *context, const Record *record, GError **error); /* may be NULL */
    bool (*pair)(void *context, const Judged *pair, GError **error);
    bool (*end_key)(void *context, GError **error); /* may be NULL */
    void *context;
} JudgeListener;

typedef struct {
    int64_t kind[ROW_KINDS];
    int64_t in_flight[ROW_KINDS];
    int64_t stale;      /* rows that do not count as changed, yet were updated later at the source */
    int64_t excused;    /* pairs that are not held against the sums */
    int64_t *tolerated; /* by column: pairs within its tolerance */
} Judgement;

void judgement_clear(Judgement *judgement);

/*
 * `as_of` is 0 if no row can be in flight. With `graded` (piles of measures), the pairs that count against the sums
 * are tallied there.
 */
MUST_CHECK bool judge_pairs(Judgement *judgement, const Plan *plan, Pile *const details[SIDES], int64_t as_of,
                            Pile *const *graded, const JudgeListener *listener, GError **error);

/* Whether extra rows have thresholds of their own, and so are not held against the sums. */
bool judge_sets_extra_apart(const TableSpec *spec);

/* How many seconds, rounded towards zero, the first of two canonical values is after the second; else 0. */
int64_t judge_seconds_later(const Canon *a, const Canon *b);
