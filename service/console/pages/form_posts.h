/* POST /tables/{table}/partitions/{partition}/…: each redirects to the partition, or draws it again with a refusal. */
#pragma once

#include "service/console/http/console_response.h"

bool form_ack(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_silence(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_accept(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_waive(ConsoleRequest *request, ConsoleResponse *response, GError **error);
bool form_check(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* Adds the form's reason to an action's options. Every form needs one that is not blank. */
bool form_read_reason(const ConsoleRequest *request, GHashTable *options, ConsoleResponse *response, GError **error);
