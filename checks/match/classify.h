/* Classifies each pair of fetched rows as missing, extra or changed, allowing for tolerances, rows in flight and
 * waivers. */
#pragma once

#include "checks/match/in_flight.h"
#include "checks/match/pairs.h"

typedef struct {
    const KeyedRecord *key;
    const Row *row[SIDES]; /* NULL on the side that lacks it */
    const Row *outside;
    int64_t count;
    DifferenceKind kind;
    const bool *differs; /* by column, of a changed pair: beyond any tolerance */
    bool is_counted;     /* false if it differs only in columns that are measured and not hashed */
    bool in_flight;
    bool waived; /* by its key, or in each column that differs. Never if it is in flight */
} ClassifiedPair;

typedef struct {
    void *context;
    bool (*row)(void *context, const KeyedRecord *record, GError **error);   /* each row, before its pair */
    bool (*pair)(void *context, const ClassifiedPair *pair, GError **error); /* each pair that differs */
    bool (*end_key)(void *context, GError **error);                          /* after a key's last pair */
} ClassifyListener;

typedef struct {
    int64_t kind[ROW_KINDS];
    int64_t in_flight[ROW_KINDS];
    int64_t measures_in_flight; /* rows in flight that differ only in measured columns, and so are of no kind */
    int64_t waived[ROW_KINDS];
    int64_t measures_waived; /* as measures_in_flight */
    int64_t stale;           /* rows that do not count as changed, yet were updated later at the source */
    int64_t exempt;          /* pairs that are not held against the sums */
    int64_t waived_values;   /* those of `exempt` that are exempt only in a waived column */
    int64_t *tolerated;      /* by column: pairs within its tolerance */
    GHashTable *waiver_rows; /* from a Waiver that covered something to the int64_t count of such pairs */
} Classification;

void classification_clear(Classification *classification);

/*
 * `details` is the second pass's records. If `graded` is not NULL, it is each
 * side's measures, and the pairs that count against the sums are added to them.
 */
MUST_CHECK bool classify_pairs(Classification *classification, const Plan *plan, HashPartitions *const details[SIDES],
                               const InFlightRule *in_flight, HashPartitions *const *graded,
                               const ClassifyListener *listener, GError **error);
