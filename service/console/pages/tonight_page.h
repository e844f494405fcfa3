/* GET /: how every table stands for one night. */
#pragma once

#include "service/console/http/console_response.h"

bool page_tonight(ConsoleRequest *request, ConsoleResponse *response, GError **error);
