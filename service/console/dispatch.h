/* Takes a request to its handler, if its user may ask. */
#pragma once

#include "service/console/http/console_response.h"

/* The request has its `config`. */
void dispatch_request(ConsoleRequest *request, ConsoleResponse *response);
