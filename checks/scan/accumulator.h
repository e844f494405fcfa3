/*
 * Adds up one side's measures (sums by group, values for quantiles, watermarks) in bounded memory, and writes them as
 * partial results, which match/measures.h merges. For one thread.
 */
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

/* A watermark is the highest value of a column. These columns have one. */
typedef enum { WATERMARK_KEY, WATERMARK_UPDATED, WATERMARK_EVENT_TIME, WATERMARKS } Watermark;

/* NO_COLUMN if this check keeps no such watermark. */
ssize_t accumulator_watermark_column(const Plan *plan, Watermark watermark);

/* How many totals a group has: one for each sum, or with groups and no sums, one that counts rows. */
size_t accumulator_width(const Plan *plan);

bool accumulator_wants_quantiles(const Plan *plan);

/* Whether its records hold values of that column: as a group, a total or a highest value. */
bool accumulator_keeps_values(const Plan *plan, size_t column);

/* Those columns, as size_t in order: all that accumulator_add_row() looks at. */
GArray *accumulator_kept_columns(const Plan *plan);

typedef struct Accumulator Accumulator;

/* A `graded` accumulator takes only the differing rows that count against the sums, and keeps only totals. */
Accumulator *accumulator_new(const Plan *plan, HashPartitions *output, bool graded);
void accumulator_free(Accumulator *accumulator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accumulator, accumulator_free)

/* `row` has the plan's columns, up to the measured ones. */
MUST_CHECK bool accumulator_add_row(Accumulator *accumulator, const CanonicalValue *row, GError **error);

/* For totals that a server computed. `group` is canonical bytes, and `totals` has accumulator_width() items. */
MUST_CHECK bool accumulator_add_totals(Accumulator *accumulator, const GString *group, const Total *totals,
                                       GError **error);
void accumulator_add_watermark(Accumulator *accumulator, Watermark watermark, const CanonicalValue *value);

/* Writes out what is left, and seals the output. */
MUST_CHECK bool accumulator_finish(Accumulator *accumulator, GError **error);
