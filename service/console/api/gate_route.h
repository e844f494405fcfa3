/* GET /api/v1/gate */
#pragma once

#include "service/console/http/console_response.h"

bool api_gate(ConsoleRequest *request, ConsoleResponse *response, GError **error);
