/* An even sample of the differing rows, for the list and for the search for causes. */
#pragma once

#include "checks/match/classify.h"
#include "checks/match/measures.h"
#include "checks/match/top_k.h"
#include "checks/verdict/value_patterns.h"

/* At least this many of each kind are examined, however few are listed. */
enum { EXAMINED_ROWS = 1000 };

typedef enum { PLACE_UNKNOWN, PLACE_BELOW, PLACE_LEVEL, PLACE_ABOVE } Place;

typedef struct {
    uint64_t hash;
    uint64_t tie;
    int64_t count;
    GBytes *key;
    Difference *difference; /* NULL for a pair that does not count as changed */

    bool found_outside;
    bool has_event_time;
    int64_t event_time;
    Place against_target[PEAKS]; /* of a missing row: where it stands to the target's highest values */
    GArray *changes;             /* Change, of a changed pair */
    bool updated_later;          /* at the source */
} Example;

typedef struct {
    const Plan *plan;
    const Measures *measures;
    Best graded[ROW_KINDS];
    Best in_flight;
} Examples;

Examples examples_new(const Plan *plan, const Measures *measures);
void examples_clear(Examples *examples);
void examples_add(Examples *examples, const Judged *pair);
void examples_finish(Examples *examples);

/* Fills in `differences`, `column_rows` and `examined_rows`. */
void examples_list(const Examples *examples, TableResult *result);

static inline const Example *example_at(const Best *best, guint position)
{
    return best->items->pdata[position];
}

/* How many rows these examples stand for. */
int64_t example_rows(const Best *best);
