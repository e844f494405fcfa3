/* One partition of the target as it is sampled, the source's rows that go with it, and what is known so far. */
#pragma once

#include "service/setup/sampling/findings.h"
#include "service/setup/sampling/sync_hints.h"
#include "service/setup/sampling/time_column.h"

enum {
    SAMPLE_ROWS = 300,
    SIDE_SAMPLE_ROWS = 100, /* from each end of a large partition, and from the partition before it */
    MIN_EVIDENCE = 5,       /* rows, for a setting that changes what is compared */
    MAX_KEY_COLUMNS = 8,
    NO_COPY = -1,
};

typedef struct {
    const SampledRow *rows[SIDES];
} SampledPair;

/* The columns by which rows are paired, as positions in each side. */
typedef struct {
    guint count;
    guint columns[SIDES][MAX_KEY_COLUMNS];
} KeyPairing;

/* A time of the source. */
typedef struct {
    TimeColumn own;
    TimeColumn copy; /* its `column` is NULL unless the target has the same times, to the second */
} SourceTime;

typedef struct {
    SampledSide *sides[SIDES];
    const SyncHints *hints;
    GTimeZone *business_zone;
    SampleResult source_head; /* the first rows that the source gives */

    const GArray *partition; /* PartitionColumn; NULL for the whole target */
    Partition day;
    bool holds_one_day;  /* the target has no partitions, and is emptied before each load */
    SampleResult newest; /* the first rows of that partition */
    GPtrArray *earlier;  /* some rows of those before it */

    KeyPairing key;
    GArray *pairs;      /* SampledPair */
    GPtrArray *orphans; /* the target's rows that the source lacks */
    gint *copies;       /* for each column of the source, its position in the target, or NO_COPY */
    GArray *times;      /* SourceTime */
    const SourceTime *created;
    const SourceTime *updated;
    Findings *findings;
} TableSample;

static inline guint sample_width(const TableSample *sample, Side side)
{
    return sample->sides[side]->table->columns->len;
}

static inline const DbColumn *sample_column(const TableSample *sample, Side side, guint position)
{
    return sampled_column(sample->sides[side], position);
}

static inline const SampledPair *sampled_pair(const GArray *pairs, guint position)
{
    return &g_array_index(pairs, SampledPair, position);
}

/* How many of that many rows may be damaged without telling against a guess. */
static inline guint few_of(guint rows)
{
    return MAX(rows / 10, MIN(3, rows / 4));
}

/* The position of the column that a name pairs with, or NO_COPY. `name` may be NULL. */
gint sample_position(const TableSample *sample, Side side, const char *name);

/* The position of the source's column that is copied to this one of the target, or NO_COPY. */
gint sample_origin(const TableSample *sample, guint target);

bool sample_is_partition_column(const TableSample *sample, guint target);
bool sample_is_key_column(const TableSample *sample, guint source);

/* The job's word on a column of the source, or NULL. */
const HintedColumn *sample_hint(const TableSample *sample, guint source);

/* Whether a job lists its columns, and this one of the source is not among them. */
bool sample_job_omits(const TableSample *sample, guint source);

/* The offset of the source's sessions in a check with the findings so far. A column's SQL may depend on it. */
int32_t sample_check_offset(const TableSample *sample);

/* One side's rows of the pairs. */
GPtrArray *sample_paired_rows(const TableSample *sample, Side side);
