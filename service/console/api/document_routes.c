#include "service/console/api/document_routes.h"

#include "service/alerts/overview.h"
#include "service/reports/prometheus.h"

#include <gio/gio.h>

#define OPENAPI_RESOURCE "/odsrecon/service/console/api/openapi.json"

bool api_incidents(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    json_t *incidents = overview_read_incidents(request->store, error);
    if (incidents)
        response_json(response, HTTP_OK, json_pack("{so}", "incidents", incidents));
    return incidents != NULL;
}

bool api_metrics(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!metrics_append(text, request->config, request->store, error))
        return false;
    fputs(text->str, response_begin(response, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8"));
    return true;
}

/* Its paths are whole, so its server is the console's base. */
bool api_openapi(ConsoleRequest *request, ConsoleResponse *response, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GBytes) bytes = g_resources_lookup_data(OPENAPI_RESOURCE, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    json_t *document = json_loads(g_bytes_get_data(bytes, NULL), 0, NULL);
    const char *base = request->config->console.base;
    json_object_set_new(document, "servers", json_pack("[{ss}]", "url", *base ? base : "/"));
    response_json(response, HTTP_OK, document);
    return true;
}
