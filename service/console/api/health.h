/* GET /healthz */
#pragma once

#include "service/console/http/console_response.h"

bool api_health(ConsoleRequest *request, ConsoleResponse *response, GError **error);
