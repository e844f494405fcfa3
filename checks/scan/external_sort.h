/* Groups by key a part that is too large for memory: a huge table's share, or one key many times over. */
#pragma once

#include "checks/scan/group_by_key.h"

/* Calls `handler` as group_by_key() does, with one record at a time. */
MUST_CHECK bool external_sort_part(HashPartitions *const sides[SIDES], size_t part, KeyHandler handler, void *state,
                                   GError **error);
