/* What stands on one table: its open incidents, its waivers and its silences. */
#pragma once

#include "service/console/http/console_request.h"
#include "service/reports/table_standing.h"

#include <jansson.h>

/* `incidents`, `waivers` and `silences`, each an object of its `items`, and of whether there are `more`. */
json_t *table_records_values(const ConsoleRequest *request, const TableStanding *standing, GError **error);
