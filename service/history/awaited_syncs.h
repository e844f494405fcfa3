/* The partitions that have fallen due before their sync was seen to end. */
#pragma once

#include "service/history/store.h"

/* table_id and partition_id of each that has no verdict, and 1 if its sync was last seen running, or 0 if never seen.
 */
Rows *awaited_syncs_list(Store *store, int64_t now, GError **error);
