/* Adds up one side's measures in bounded memory, and leaves the partial results in a pile. For one thread. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/hash_partitions.h"
#include "checks/values/total.h"

/* The first byte of a record's key. */
enum {
    MEASURE_GROUP = 'G', /* then the group's canonical values. Payload: whether it is graded, and each Total */
    MEASURE_VALUE = 'V', /* for quantiles: then the sum's position, and a double. Payload: a count */
    MEASURE_PEAK = 'P',  /* then a Peak. Payload: a canonical value */
};

/* The columns whose highest value is kept. */
typedef enum { PEAK_KEY, PEAK_UPDATED, PEAK_EVENT_TIME, PEAKS } Peak;

/* NO_COLUMN if this check has no such peak. */
ssize_t tally_peak_column(const Plan *plan, Peak peak);

/* One for each sum. With groups and no sums there is one, which counts rows. */
size_t tally_width(const Plan *plan);

bool tally_wants_quantiles(const Plan *plan);

typedef struct Tally Tally;

/* A `graded` tally is of the differing rows that count against the sums, and has nothing but totals. */
Tally *tally_new(const Plan *plan, Pile *pile, bool graded);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

/* `row` has the plan's columns, up to the measured ones. */
MUST_CHECK bool tally_add_row(Tally *tally, const Canon *row, GError **error);

/* For figures that a server worked out. `group` is canonical bytes, and `totals` has tally_width() items. */
MUST_CHECK bool tally_add_totals(Tally *tally, const GString *group, const Total *totals, GError **error);
void tally_add_peak(Tally *tally, Peak peak, const Canon *value);

/* Writes out what is left, and seals the pile. */
MUST_CHECK bool tally_finish(Tally *tally, GError **error);
