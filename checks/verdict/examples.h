/* A uniform sample of the differing rows (those with the lowest key hashes), for the list and for finding causes. */
#pragma once

#include "checks/match/classify.h"
#include "checks/match/measures.h"
#include "checks/match/top_k.h"
#include "checks/verdict/value_patterns.h"

/* At least this many of each kind are examined, however few are listed. */
enum { EXAMINED_ROWS = 1000 };

typedef enum { ORDER_UNKNOWN, ORDER_BELOW, ORDER_EQUAL, ORDER_ABOVE } RelativeOrder;

typedef struct {
    uint64_t hash;
    uint64_t tie;
    int64_t count;
    GBytes *key;
    DifferenceKind kind;
    bool in_flight;
    bool waived;
    bool is_counted; /* false for a pair that does not count as changed, which is not listed */
    uint64_t place;  /* in `Examples.described`, if it is counted */

    bool found_outside;
    bool has_event_time;
    int64_t event_time;
    RelativeOrder against_target[WATERMARKS]; /* of a missing row: its values against the target's */
    uint64_t changes_offset;                  /* in `Examples.changes` */
    guint change_count;                       /* of a changed pair */
    bool updated_later;                       /* at the source */
    int64_t late_change_at;                   /* see late_change_time() */
} Example;

typedef struct {
    const Plan *plan;
    const Measures *measures;
    TopK graded[ROW_KINDS];
    TopK in_flight;
    TopK waived;

    /* What grows with a row's width is spooled. An example that is dropped later leaves its part unused. */
    DifferenceList *described;
    Spool *changes; /* ValueChange */
} Examples;

Examples examples_new(const Plan *plan, const Measures *measures);
void examples_clear(Examples *examples);
void examples_add(Examples *examples, const ClassifiedPair *pair);
void examples_finish(Examples *examples);

/* Fills in `difference_list`, `column_rows` and `examined_rows`. */
void examples_list(const Examples *examples, TableResult *result);

static inline const Example *example_at(const TopK *top, guint position)
{
    return top->items->pdata[position];
}

/* Its `change_count` changes, in the order of the columns. The caller frees them. */
ValueChange *example_changes(const Examples *examples, const Example *example);

/* How many rows these examples stand for. */
int64_t example_rows(const TopK *top);
