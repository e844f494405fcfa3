/* The `syncs` table: when each sync ended, for the review of delays. */
#pragma once

#include "checks/model/partition.h"
#include "checks/model/signal.h"
#include "service/history/store.h"

/* Adds a signal of success or failure, once. Times are Unix microseconds; `deadline` is 0 for none. */
MUST_CHECK bool syncs_add(Store *store, const char *table, Partition partition, const Signal *signal,
                          int64_t partition_end, int64_t deadline, GError **error);
