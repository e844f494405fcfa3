/* The record of each superseded snapshot, and the layouts of digests. */
#pragma once

#include "service/history/store.h"

/* partition_id and started_at of the first few verdicts on partitions after `after`, up to `last`. */
Rows *verdicts_list_later(Store *store, const char *table, const char *after, const char *last, GError **error);

/*
 * Gives the check that is the partition's record. That is the verdict that stands when this is first called, until a
 * later one has passed against the source, or has read it before any later partition had a verdict. 0 if there is no
 * verdict.
 */
MUST_CHECK bool snapshot_record_pin(Store *store, const char *table, const char *partition, int64_t *check_id,
                                    GError **error);

MUST_CHECK bool digest_layouts_add(Store *store, const char *id, const char *layout, GError **error);

/* `*layout` is NULL if there is none. */
MUST_CHECK bool digest_layouts_read(Store *store, const char *id, char **layout, GError **error);
