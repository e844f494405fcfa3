/* The conditions that select a partition. Their values are literals, so that any engine can prune on them. */
#pragma once

#include "checks/plan/relation.h"

/* `columns` holds PartitionColumn. */
MUST_CHECK bool bounds_add(Relation *relation, const GArray *columns, Partition partition, GTimeZone *business_zone,
                           GError **error);

/* An instant as a value of a timestamp column of the relation. */
Value bounds_instant(const Relation *relation, const DbType *type, int64_t unix_seconds);
