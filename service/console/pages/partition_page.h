/* A partition's page: the one that an alert leads to. */
#pragma once

#include "service/console/http/console_response.h"

bool page_partition(ConsoleRequest *request, ConsoleResponse *response, GError **error);
