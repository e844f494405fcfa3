/* An incident and its alerts, as both the list and its own page show them. */
#pragma once

#include "service/console/http/console_request.h"
#include "service/history/outbox_sends.h"

/* `silences` are those in force, and `sends` holds Send. */
json_t *incident_values(const ConsoleRequest *request, const Incident *incident, const GPtrArray *silences,
                        const GArray *sends);

/* An array of them for console/incident_line.html, each with its last alert to each channel. */
json_t *incident_lines(const ConsoleRequest *request, const Incident *const *incidents, size_t count,
                       const GPtrArray *silences, GError **error);
