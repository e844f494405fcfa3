/* One guess at which of the source's rows a partition holds, and how it fares against the rows of both sides. */
#pragma once

#include "service/setup/sampling/delete_marks.h"

typedef enum {
    CUT_NONE,   /* all of them: a snapshot, or a target with no partitions */
    CUT_TIME,   /* those whose `time` is in the day */
    CUT_EITHER, /* those created in it, or whose `time` is */
    CUT_SQL,    /* those that the job's own condition or query picks */
} CutKind;

typedef struct {
    CutKind kind;
    const SourceTime *time;
    int32_t shift; /* seconds from the start of the partition's day to that of the rows' */

    guint judged;  /* of the target's rows */
    guint outside; /* those that do not belong */
    guint sought;  /* of the source's rows that belong */
    guint absent;  /* those that the target lacks, although no mark explains it */
    guint repeated;
    DeleteMark mark;
    DeleteMark second_mark;
} Cut;

/* Sets `judged` and `outside`. It sends a query only for CUT_SQL. */
void cut_judge_target(const TableSample *sample, Cut *cut);

/* Reads some of the source's rows that belong and meet `filter`, which may be NULL, and looks for them. */
void cut_judge_source(const TableSample *sample, Cut *cut, const char *filter);

/* The cut as a `source_where`, for one that `partition` cannot express; else NULL. The findings own it. */
const char *cut_condition(const TableSample *sample, const Cut *cut);

/* As a column of `partition`, for a CUT_TIME that has no condition. */
PartitionColumn cut_partition_column(const Cut *cut);

/* Both conditions. Either may be NULL. */
const char *sample_join_conditions(const TableSample *sample, const char *first, const char *second);
