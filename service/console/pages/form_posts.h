/* POST /tables/{table}/partitions/{partition}/…: each redirects to the partition, or draws it again with a refusal. */
#pragma once

#include "service/console/http/console_response.h"

bool form_ack(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_silence(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_accept(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_waive(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_check(ConsoleRequest *request, ConsoleResponse *response, GError **error);
