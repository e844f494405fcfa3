/* The part of a partition's page that shows one check. */
#pragma once

#include "service/console/pages/partition_view.h"

/* The shown check, with the page of its rows that the request asks for, as far as the user may see it. */
TableResult *partition_check_load(const ConsoleRequest *request, const PartitionView *view, GError **error);

/* Its values for console/partition_check.html and the report's result_*.html. */
json_t *partition_check_values(const ConsoleRequest *request, const PartitionView *view, const TableResult *result);
