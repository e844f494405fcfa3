/* An incident and its alerts, as both the list and its own page show them. */
#pragma once

#include "service/console/http/console_request.h"
#include "service/history/outbox_sends.h"

/* `silences` are those in force, and `sends` holds Send. */
json_t *incident_values(const ConsoleRequest *request, const Incident *incident, const GPtrArray *silences,
                        const GArray *sends);
