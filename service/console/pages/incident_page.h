/* One incident, open or closed. */
#pragma once

#include "service/console/http/console_response.h"

/* GET /incidents/{id} */
bool page_incident(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* POST /incidents/{id}/ack, with a `reason` */
bool form_incident_ack(ConsoleRequest *request, ConsoleResponse *response, GError **error);
