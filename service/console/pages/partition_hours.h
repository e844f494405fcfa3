/* The page of a day of an hourly table, which leads to its hours. */
#pragma once

#include "service/console/pages/partition_view.h"

/* Adds `hours`, and `gate_failure` if their gates cannot be read. */
MUST_CHECK bool partition_hours_add(const ConsoleRequest *request, const PartitionView *view, json_t *values,
                                    GError **error);
