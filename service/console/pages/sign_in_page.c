#include "service/console/pages/sign_in_page.h"

#include "common/clock.h"
#include "service/console/http/cross_site.h"
#include "service/console/http/page_frame.h"
#include "service/console/http/sign_ins.h"
#include "service/console/http/user_tokens.h"

static void redirect_to_next(const ConsoleRequest *request, ConsoleResponse *response)
{
    const char *base = request->config->console.base;
    const char *next = request_parameter(request, "next");
    g_autofree char *home = g_strconcat(base, "/", NULL);
    response_redirect(response, next && cross_site_is_own_address(base, next) ? next : home);
}

static void show_form(const ConsoleRequest *request, ConsoleResponse *response, HttpStatus status, const char *problem)
{
    page_respond(request, response, status, "console/sign_in.html", json_pack("{ss?}", "problem", problem), NULL);
}

bool page_sign_in(ConsoleRequest *request, ConsoleResponse *response, G_GNUC_UNUSED GError **error)
{
    if (request->sign_in && request_parameter(request, "next"))
        redirect_to_next(request, response);
    else
        show_form(request, response, HTTP_OK, NULL);
    return true;
}

bool form_sign_in(ConsoleRequest *request, ConsoleResponse *response, G_GNUC_UNUSED GError **error)
{
    const char *field = request_field(request, "token");
    g_autofree char *token = g_strdup(field ? field : "");
    g_autoptr(GError) refusal = NULL;
    if (!user_authenticate(request, response, g_strstrip(token), &refusal)) {
        if (response->status == HTTP_UNAUTHORIZED)
            g_message("a wrong token from %s did not sign in", request->client_address);
        show_form(request, response, response->status, refusal->message);
        return true;
    }
    if (request->sign_in)
        sign_in_end(request->sign_in);
    g_autofree char *id = sign_in_begin(request->user, clock_now());
    g_message("%s signed in from %s", request->user->name, request->client_address);
    response_set_cookie(request, response, SIGN_IN_COOKIE, id, SIGN_IN_LIFE);
    redirect_to_next(request, response);
    return true;
}

bool form_sign_out(ConsoleRequest *request, ConsoleResponse *response, G_GNUC_UNUSED GError **error)
{
    if (request->sign_in) {
        sign_in_end(request->sign_in);
        g_message("%s signed out from %s", request->user->name, request->client_address);
        response_set_cookie(request, response, SIGN_IN_COOKIE, "", 0);
    }
    g_autofree char *address = g_strconcat(request->config->console.base, "/sign-in", NULL);
    response_redirect(response, address);
    return true;
}

void sign_in_page_redirect(const ConsoleRequest *request, ConsoleResponse *response)
{
    g_autofree char *here = page_address(request);
    g_autofree char *next = g_uri_escape_string(here, "/", false);
    g_autofree char *address = g_strconcat(request->config->console.base, "/sign-in?next=", next, NULL);
    response_redirect(response, address);
}
