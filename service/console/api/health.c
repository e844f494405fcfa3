#include "service/console/api/health.h"

bool api_health(G_GNUC_UNUSED ConsoleRequest *request, ConsoleResponse *response, G_GNUC_UNUSED GError **error)
{
    response_json(response, HTTP_OK, json_pack("{ss}", "status", "ok"));
    return true;
}
