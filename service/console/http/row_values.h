/* The only way by which the console reads what may hold a row's key or value. It gives what the user may see. */
#pragma once

#include "service/console/http/console_request.h"

/* As results_load(). */
TableResult *row_values_load_result(const ConsoleRequest *request, int64_t check_id, GError **error);
