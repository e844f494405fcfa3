/* The rows of the check that a partition's page shows, as `report --csv` writes them. */
#pragma once

#include "service/console/http/console_response.h"

bool page_partition_csv(ConsoleRequest *request, ConsoleResponse *response, GError **error);
