/* The columns by which the history's tables name a partition. */
#pragma once

#include "checks/model/partition.h"

typedef struct {
    char id[PARTITION_LABEL_SIZE];
    char day[PARTITION_LABEL_SIZE];
} PartitionKey;

static inline PartitionKey partition_key(Partition partition)
{
    PartitionKey key;
    partition_label(partition, key.id);
    g_strlcpy(key.day, key.id, sizeof "2026-12-24");
    return key;
}
