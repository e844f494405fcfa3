/* GET /review */
#pragma once

#include "service/console/http/console_response.h"

bool page_review(ConsoleRequest *request, ConsoleResponse *response, GError **error);
