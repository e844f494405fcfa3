/* GET /incidents: the open ones, and those that closed lately. */
#pragma once

#include "service/console/http/console_response.h"

bool page_incidents(ConsoleRequest *request, ConsoleResponse *response, GError **error);
