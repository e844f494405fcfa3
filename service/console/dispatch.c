#include "service/console/dispatch.h"

#include "common/clock.h"
#include "common/secret.h"
#include "common/text.h"
#include "service/console/api/action_routes.h"
#include "service/console/api/gate_route.h"
#include "service/console/http/cross_site.h"
#include "service/console/http/page_frame.h"
#include "service/console/http/request_session.h"
#include "service/console/http/row_values.h"
#include "service/console/http/security_headers.h"
#include "service/console/http/sign_ins.h"
#include "service/console/http/user_tokens.h"
#include "service/console/pages/sign_in_page.h"
#include "service/console/routes.h"

#include <string.h>

enum { MAX_LOGGED_PATH = 300 };

static bool is_for_browsers(const ConsoleRequest *request, const Route *route)
{
    if (route)
        return route->audience == ROUTE_FOR_BROWSERS;
    const char *accept = request_header(request, "accept");
    return accept && strstr(accept, "text/html") && !g_str_has_prefix(request_path_below_base(request), "/api/");
}

/* NULL for another scheme, which a proxy may use for its own ends. */
static char *bearer_token(const ConsoleRequest *request)
{
    const char *header = request_header(request, "authorization");
    if (!header || g_ascii_strncasecmp(header, "Bearer ", strlen("Bearer ")) != 0)
        return NULL;
    return g_strstrip(g_strdup(header + strlen("Bearer ")));
}

static void identify_by_cookie(ConsoleRequest *request)
{
    g_autofree char *id = request_cookie(request, SIGN_IN_COOKIE);
    request->user = id ? sign_in_user(&request->config->console, id, clock_now()) : NULL;
    if (request->user)
        request->sign_in = g_steal_pointer(&id);
}

/* A route that is open to all tests no token. A cookie never changes anything but through a form. */
static bool identify(ConsoleRequest *request, ConsoleResponse *response, const Route *route, GError **error)
{
    g_autofree char *token = route && route->role == ROLE_NOBODY ? NULL : bearer_token(request);
    if (token)
        return user_authenticate(request, response, token, error);
    if (request_only_reads(request) || is_for_browsers(request, route))
        identify_by_cookie(request);
    return true;
}

/* Signing in rests on the token that is typed, not on any cookie. */
static bool admit_form(ConsoleRequest *request, ConsoleResponse *response, const Route *route, GError **error)
{
    if (cross_site_is_sender(request))
        return REFUSE(response, HTTP_FORBIDDEN, error, "the form was sent from another site");
    if (!request_read_form(request))
        return REFUSE(response, HTTP_BAD_REQUEST, error, "the body is not a form in UTF-8");
    if (request->sign_in && route->handle != form_sign_in && !cross_site_has_form_token(request))
        return REFUSE(response, HTTP_FORBIDDEN, error, "the form is out of date; load its page again");
    return true;
}

static bool admit(ConsoleRequest *request, ConsoleResponse *response, const Route *route, GError **error)
{
    if ((request->user ? request->user->role : ROLE_NOBODY) < route->role)
        return REFUSE(response, HTTP_FORBIDDEN, error, "this needs the role %s",
                      route->role == ROLE_OPERATOR ? "operator" : "scheduler");
    return request_only_reads(request) || route->audience == ROUTE_FOR_PROGRAMS ||
           admit_form(request, response, route, error);
}

static bool ask_for_user(const ConsoleRequest *request, ConsoleResponse *response, const Route *route, GError **error)
{
    if (!is_for_browsers(request, route))
        return REFUSE(response, HTTP_UNAUTHORIZED, error, "send Authorization: Bearer TOKEN");
    sign_in_page_redirect(request, response);
    return true;
}

static bool handle(ConsoleRequest *request, ConsoleResponse *response, const Route *route, GError **error)
{
    if (!identify(request, response, route, error))
        return false;
    const bool is_open = route && route->role == ROLE_NOBODY;
    if (!is_open && !request->user)
        return ask_for_user(request, response, route, error);
    if (!route)
        return REFUSE(response, HTTP_NOT_FOUND, error, "there is nothing at this address");
    if (!admit(request, response, route, error))
        return false;
    if (route->handle == api_gate && request_parameter(request, "wait"))
        request->loans->lane = LANE_WAITING;
    /* A `running` signal that is refused leaves the gate open, so it does not depend on the history. */
    const bool needs_history = route->handle != api_post_signal;
    if (!is_open && !(needs_history ? request_borrow_session : request_borrow_signals)(request, error))
        return false;
    return route->handle(request, response, error);
}

static void answer_failure(const ConsoleRequest *request, ConsoleResponse *response, bool as_page, const char *message)
{
    const HttpStatus status = response->status >= HTTP_BAD_REQUEST ? response->status : HTTP_UNAVAILABLE;
    g_autofree char *scrubbed = secret_scrub(message);
    g_autofree char *text = g_utf8_make_valid(scrubbed, -1);
    if (!as_page) {
        response_json(response, status, json_pack("{ss}", "error", text));
        return;
    }
    page_respond(request, response, status, "console/error.html",
                 json_pack("{si ss sb sb sb sb}", "status", (int)status, "message", text, "is_missing",
                           status == HTTP_NOT_FOUND, "is_unavailable", status == HTTP_UNAVAILABLE, "is_refused",
                           status != HTTP_NOT_FOUND && status != HTTP_UNAVAILABLE, "may_retry",
                           status != HTTP_NOT_FOUND && status != HTTP_BAD_REQUEST),
                 NULL);
}

static void log_action(const ConsoleRequest *request, const ConsoleResponse *response)
{
    g_autofree char *path = text_line(request->path, MAX_LOGGED_PATH);
    g_message("%s from %s: %s %s: %d", request->user->name, request->client_address, request->method, path,
              (int)response->status);
}

static void release(ConsoleRequest *request)
{
    g_clear_pointer(&request->nonce, g_free);
    g_clear_pointer(&request->sign_in, g_free);
    g_clear_pointer(&request->form, g_hash_table_unref);
    for (size_t i = 0; i < MAX_PATH_ARGUMENTS; i++)
        g_clear_pointer(&request->arguments[i], g_free);
}

void dispatch_request(ConsoleRequest *request, ConsoleResponse *response)
{
    const Route *route = route_find(request);
    const bool is_page = is_for_browsers(request, route);
    request->language = request->config->language;
    if (is_page) {
        request->nonce = random_secret();
        page_choose_language(request, response);
    }
    g_autoptr(GError) error = NULL;
    if (!handle(request, response, route, &error))
        answer_failure(request, response, is_page, error->message);
    if (route && route->role != ROLE_NOBODY && request->user && !request_only_reads(request))
        log_action(request, response);
    row_values_filter_errors(request, response->document);
    security_headers_add(request, response);
    response_finish(response);
    release(request);
}

void dispatch_refuse(const ConsoleRequest *request, ConsoleResponse *response, HttpStatus status, const char *message)
{
    response->status = status;
    answer_failure(request, response, false, message);
    security_headers_add(request, response);
    response_finish(response);
}
