/* The target's columns that may name its partitions, and the newest partition that is over. */
#pragma once

#include "service/setup/sampling/table_sample.h"

typedef enum {
    PARTITION_BY_JOB,
    PARTITION_BY_NAME,   /* dt, and the like */
    PARTITION_BY_VALUES, /* a few days, in a column that the source has no name for */
    PARTITION_BY_TIME,   /* the copy of a time, in a table that may keep only recent rows */
} PartitionSign;

typedef struct {
    TimeColumn time;
    PartitionSign sign;
    Grain grain;
} PartitionCandidate;

/* PartitionCandidate, by their signs. `head` is some of the target's rows; columns are paired by name already. */
GArray *partition_candidates(const TableSample *sample, const GPtrArray *head);

/* The last partition that has ended, by the clock. */
Partition partition_last_ended(Grain grain, GTimeZone *zone);

/* The newest one with rows that is not after `limit`. False if there is none. */
bool partition_find_newest(const TableSample *sample, const PartitionCandidate *candidate, Partition limit,
                           Partition *newest);

bool partition_find_oldest(const TableSample *sample, const PartitionCandidate *candidate, Partition *oldest);

/* That of one row. */
bool partition_of_row(const TableSample *sample, const PartitionCandidate *candidate, const SampledRow *row,
                      Partition *partition);
