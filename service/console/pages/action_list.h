/* Who did what, as a page lists it. */
#pragma once

#include "service/console/http/console_request.h"
#include "service/history/action_log.h"

#include <jansson.h>

/* The values for console/action_list.html. NULL on failure. */
json_t *action_list_values(const ConsoleRequest *request, const ActionLogQuery *query, GError **error);
