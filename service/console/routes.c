#include "service/console/routes.h"

#include "service/console/api/action_routes.h"
#include "service/console/api/document_routes.h"
#include "service/console/api/gate_route.h"
#include "service/console/api/health.h"
#include "service/console/api/table_routes.h"
#include "service/console/pages/form_posts.h"
#include "service/console/pages/incident_page.h"
#include "service/console/pages/incidents_page.h"
#include "service/console/pages/partition_csv.h"
#include "service/console/pages/partition_page.h"
#include "service/console/pages/review_page.h"
#include "service/console/pages/sign_in_page.h"
#include "service/console/pages/table_page.h"
#include "service/console/pages/tonight_page.h"

#include <string.h>

const Route console_routes[] = {
    {"GET", "/healthz", ROLE_NOBODY, ROUTE_FOR_PROGRAMS, api_health},
    {"GET", "/metrics", ROLE_VIEWER, ROUTE_FOR_PROGRAMS, api_metrics},
    {"GET", "/api/v1/gate", ROLE_VIEWER, ROUTE_FOR_PROGRAMS, api_gate},
    {"GET", "/api/v1/tables", ROLE_VIEWER, ROUTE_FOR_PROGRAMS, api_tables},
    {"GET", "/api/v1/tables/{table}/partitions/{partition}", ROLE_VIEWER, ROUTE_FOR_PROGRAMS, api_partition},
    {"GET", "/api/v1/incidents", ROLE_VIEWER, ROUTE_FOR_PROGRAMS, api_incidents},
    {"GET", "/api/v1/openapi.json", ROLE_VIEWER, ROUTE_FOR_PROGRAMS, api_openapi},
    {"GET", "/sign-in", ROLE_NOBODY, ROUTE_FOR_BROWSERS, page_sign_in},
    {"POST", "/sign-in", ROLE_NOBODY, ROUTE_FOR_BROWSERS, form_sign_in},
    {"POST", "/sign-out", ROLE_NOBODY, ROUTE_FOR_BROWSERS, form_sign_out},
    {"GET", "/tables/{table}/partitions/{partition}", ROLE_VIEWER, ROUTE_FOR_BROWSERS, page_partition},
    {"GET", "/tables/{table}/partitions/{partition}/rows.csv", ROLE_VIEWER, ROUTE_FOR_BROWSERS, page_partition_csv},
    {"POST", "/tables/{table}/partitions/{partition}/ack", ROLE_OPERATOR, ROUTE_FOR_BROWSERS, form_ack},
    {"POST", "/tables/{table}/partitions/{partition}/silence", ROLE_OPERATOR, ROUTE_FOR_BROWSERS, form_silence},
    {"POST", "/tables/{table}/partitions/{partition}/accept", ROLE_OPERATOR, ROUTE_FOR_BROWSERS, form_accept},
    {"POST", "/tables/{table}/partitions/{partition}/waive", ROLE_OPERATOR, ROUTE_FOR_BROWSERS, form_waive},
    {"POST", "/tables/{table}/partitions/{partition}/check", ROLE_SCHEDULER, ROUTE_FOR_BROWSERS, form_check},
    {"GET", "/tables/{table}", ROLE_VIEWER, ROUTE_FOR_BROWSERS, page_table},
    {"GET", "/review", ROLE_VIEWER, ROUTE_FOR_BROWSERS, page_review},
    {"POST", "/api/v1/signals", ROLE_SCHEDULER, ROUTE_FOR_PROGRAMS, api_post_signal},
    {"POST", "/api/v1/checks", ROLE_SCHEDULER, ROUTE_FOR_PROGRAMS, api_post_check},
    {"POST", "/api/v1/acks", ROLE_OPERATOR, ROUTE_FOR_PROGRAMS, api_post_ack},
    {"POST", "/api/v1/acceptances", ROLE_OPERATOR, ROUTE_FOR_PROGRAMS, api_post_acceptance},
    {"POST", "/api/v1/silences", ROLE_OPERATOR, ROUTE_FOR_PROGRAMS, api_post_silence},
    {"POST", "/api/v1/waivers", ROLE_OPERATOR, ROUTE_FOR_PROGRAMS, api_post_waiver},
    {"GET", "/", ROLE_VIEWER, ROUTE_FOR_BROWSERS, page_tonight},
    {"GET", "/incidents", ROLE_VIEWER, ROUTE_FOR_BROWSERS, page_incidents},
    {"GET", "/incidents/{id}", ROLE_VIEWER, ROUTE_FOR_BROWSERS, page_incident},
    {"POST", "/incidents/{id}/ack", ROLE_OPERATOR, ROUTE_FOR_BROWSERS, form_incident_ack},
    {0},
};

static bool path_matches(const char *pattern, const char *path, char *arguments[MAX_PATH_ARGUMENTS])
{
    g_auto(GStrv) wanted = g_strsplit(pattern, "/", -1);
    g_auto(GStrv) given = g_strsplit(path, "/", -1);
    if (g_strv_length(wanted) != g_strv_length(given))
        return false;
    for (size_t i = 0, found = 0; wanted[i]; i++) {
        g_autofree char *segment = g_uri_unescape_string(given[i], NULL);
        if (!segment || !g_utf8_validate(segment, -1, NULL))
            return false;
        if (*wanted[i] == '{' ? !*segment : !g_str_equal(wanted[i], segment))
            return false;
        if (*wanted[i] == '{')
            arguments[found++] = g_steal_pointer(&segment);
    }
    return true;
}

const Route *route_find(ConsoleRequest *request)
{
    const char *path = request_path_below_base(request);
    const char *method = g_str_equal(request->method, "HEAD") ? "GET" : request->method;
    for (const Route *route = console_routes; route->path; route++) {
        if (g_str_equal(route->method, method) && path_matches(route->path, path, request->arguments))
            return route;
        for (size_t i = 0; i < MAX_PATH_ARGUMENTS; i++)
            g_clear_pointer(&request->arguments[i], g_free);
    }
    return NULL;
}
