/* The routes that take no argument, and send a document which a lower folder makes whole. */
#pragma once

#include "service/console/http/console_response.h"

/* GET /api/v1/incidents */
bool api_incidents(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* GET /metrics */
bool api_metrics(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* GET /api/v1/openapi.json */
bool api_openapi(ConsoleRequest *request, ConsoleResponse *response, GError **error);
