/* Starts the sampling of a cluster's table from its catalog, so that no query reads all of its partitions. */
#pragma once

#include "service/setup/sampling/target_partitions.h"

typedef struct {
    bool is_dated;                /* the table is stored by day or hour. If not, only `head` may be set */
    PartitionCandidate candidate; /* the column that says which */

    /* Rows of the newest partitions that have any, or none if there is no partition. Else `rows` is NULL. */
    SampleResult head;
} ListedPartitions;

ListedPartitions listed_partitions_read(const TableSample *sample);
