/* The conditions that select a partition. Their values are literals, so that any engine can prune on them. */
#pragma once

#include "checks/plan/relation.h"

/* `columns` holds PartitionColumn. */
MUST_CHECK bool bounds_add(Relation *relation, const GArray *columns, Partition partition, GTimeZone *business_zone,
                           GError **error);

/* The units in a second of epoch_s, epoch_ms or epoch_us; 0 for any other format, or NULL. */
int64_t bounds_epoch_unit(const char *format);

const char *bounds_default_format(const DbType *type, Grain grain);

/* An instant as a value of a timestamp column of the relation. */
Value bounds_instant(const Relation *relation, const DbType *type, int64_t unix_seconds);
