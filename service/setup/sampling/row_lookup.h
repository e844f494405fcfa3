/* Finds the rows of one side at the other, by their keys. */
#pragma once

#include "service/setup/sampling/table_sample.h"

typedef struct {
    GArray *pairs;     /* SampledPair: one for each row that was found */
    GPtrArray *absent; /* the rows that were not; owned by their side */
    guint repeated;    /* keys that the other side has more than once */
    bool failed;       /* nothing is known of any row */
} RowMatches;

void row_matches_clear(RowMatches *matches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowMatches, row_matches_clear)

/*
 * Looks for `rows` of the side `from`, among the other side's rows that meet `query`. At the target that is the sampled
 * partition. Rows whose key has a NULL are passed over. Of several rows with one key, the most similar is paired.
 */
RowMatches rows_look_up(const TableSample *sample, const KeyPairing *key, Side from, const GPtrArray *rows,
                        SampleQuery query);

/* Appends those of `more` whose keys are not yet among `rows`. */
void rows_add_new(const TableSample *sample, Side side, GPtrArray *rows, const GPtrArray *more);

/* How many different keys the rows have. */
guint rows_count_keys(const TableSample *sample, const KeyPairing *key, Side side, const GPtrArray *rows);

/* Appends some of the source's rows from `first` on, in the order of its key, as far as an index serves that. */
void rows_add_onward(const TableSample *sample, GPtrArray *rows, const SampledRow *first, const char *condition);
