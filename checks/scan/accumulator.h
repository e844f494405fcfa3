/* Adds up one side's measures in bounded memory, and leaves the partial results in a pile. For one thread. */
#pragma once

#include "checks/plan/plan.h"
#include "checks/scan/hash_partitions.h"
#include "checks/values/total.h"

/* The first byte of a record's key. */
enum {
    MEASURE_GROUP = 'G',     /* then the group's canonical values. Payload: whether it is graded, and each Total */
    MEASURE_VALUE = 'V',     /* for quantiles: then the sum's position, and a double. Payload: a count */
    MEASURE_WATERMARK = 'P', /* then a Watermark. Payload: a canonical value */
};

/* The columns whose highest value is kept. */
typedef enum { WATERMARK_KEY, WATERMARK_UPDATED, WATERMARK_EVENT_TIME, WATERMARKS } Watermark;

/* NO_COLUMN if this check has no such peak. */
ssize_t accumulator_watermark_column(const Plan *plan, Watermark watermark);

/* One for each sum. With groups and no sums there is one, which counts rows. */
size_t accumulator_width(const Plan *plan);

bool accumulator_wants_quantiles(const Plan *plan);

typedef struct Accumulator Accumulator;

/* A `graded` tally is of the differing rows that count against the sums, and has nothing but totals. */
Accumulator *accumulator_new(const Plan *plan, HashPartitions *output, bool graded);
void accumulator_free(Accumulator *accumulator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accumulator, accumulator_free)

/* `row` has the plan's columns, up to the measured ones. */
MUST_CHECK bool accumulator_add_row(Accumulator *accumulator, const CanonicalValue *row, GError **error);

/* For figures that a server worked out. `group` is canonical bytes, and `totals` has tally_width() items. */
MUST_CHECK bool accumulator_add_totals(Accumulator *accumulator, const GString *group, const Total *totals,
                                       GError **error);
void accumulator_add_watermark(Accumulator *accumulator, Watermark watermark, const CanonicalValue *value);

/* Writes out what is left, and seals the pile. */
MUST_CHECK bool accumulator_finish(Accumulator *accumulator, GError **error);
