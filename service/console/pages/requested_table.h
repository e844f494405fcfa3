/* The table that a page's address names. */
#pragma once

#include "service/console/http/console_request.h"
#include "service/console/http/console_response.h"
#include "service/reports/table_standing.h"

/* Refuses with 404 if neither the config nor the history has it. */
TableStanding *requested_table_find(const ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* `table`, `owner`, and the values of console/table_notices.html. */
json_t *requested_table_values(const TableStanding *standing);
