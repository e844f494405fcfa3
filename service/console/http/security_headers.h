/* The headers that every reply has. */
#pragma once

#include "service/console/http/console_response.h"

/* If the request has no `nonce`, no style or script is allowed. */
void security_headers_add(const ConsoleRequest *request, ConsoleResponse *response);
