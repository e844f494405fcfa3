/* What the API tells of tables. */
#pragma once

#include "service/console/http/console_response.h"

/* GET /api/v1/tables */
bool api_tables(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* GET /api/v1/tables/{table}/partitions/{partition} */
bool api_partition(ConsoleRequest *request, ConsoleResponse *response, GError **error);
