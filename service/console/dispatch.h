/* Takes a request to its handler, if its user may ask. No other file decides what a role may do. */
#pragma once

#include "service/console/http/console_response.h"

/* The request has its `config`. */
void dispatch_request(ConsoleRequest *request, ConsoleResponse *response);

/* Answers a request that will not be read. Only its `is_tls` need be set. */
void dispatch_refuse(const ConsoleRequest *request, ConsoleResponse *response, HttpStatus status, const char *message);
