/* GET /tables/{table} */
#pragma once

#include "service/console/http/console_response.h"

bool page_table(ConsoleRequest *request, ConsoleResponse *response, GError **error);
