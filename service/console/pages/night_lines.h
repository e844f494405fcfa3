/* The lines of the page Tonight. */
#pragma once

#include "service/actions/night.h"
#include "service/console/http/console_request.h"

/* For console/night_line.html, from `count` of the night's lines. One round trip. */
json_t *night_lines_json(const ConsoleRequest *request, const Night *night, const NightLine *const *lines, size_t count,
                         GError **error);
