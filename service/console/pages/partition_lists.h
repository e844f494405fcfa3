/* The lists at the foot of a partition's page. */
#pragma once

#include "service/console/pages/partition_view.h"

/* Adds `checks`, `syncs`, `incidents` and `log` to the page's values. */
MUST_CHECK bool partition_lists_add(const ConsoleRequest *request, const PartitionView *view, json_t *values,
                                    GError **error);
