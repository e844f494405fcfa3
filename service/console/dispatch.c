#include "service/console/dispatch.h"

#include "service/console/routes.h"

#include <openssl/crypto.h>
#include <string.h>

static const ConsoleUser *find_user(const ConsoleRequest *request)
{
    const char *header = request_header(request, "authorization");
    const GPtrArray *users = request->config->console.users;
    if (!header || !users || !g_str_has_prefix(header, "Bearer "))
        return NULL;
    const char *token = header + strlen("Bearer ");
    for (guint i = 0; i < users->len; i++) {
        const ConsoleUser *user = users->pdata[i];
        if (strlen(token) == strlen(user->token) && CRYPTO_memcmp(token, user->token, strlen(token)) == 0)
            return user;
    }
    return NULL;
}

static bool handle(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    const Route *route = route_find(request);
    request->user = find_user(request);
    if (route && route->role == ROLE_NOBODY)
        return route->handle(request, response, error);
    if (!request->user)
        return REFUSE(response, HTTP_UNAUTHORIZED, error, "send Authorization: Bearer TOKEN");
    if (!route)
        return REFUSE(response, HTTP_NOT_FOUND, error, "there is nothing at this address");
    if (request->user->role < route->role)
        return REFUSE(response, HTTP_FORBIDDEN, error, "your role may not do this");
    g_autoptr(Store) store = store_open(request->config->history, error);
    g_autoptr(Signals) signals = signals_new(request->config);
    request->store = store;
    request->signals = signals;
    return store && route->handle(request, response, error);
}

void dispatch_request(ConsoleRequest *request, ConsoleResponse *response)
{
    request->language = request->config->language;
    request->nonce = g_uuid_string_random();
    g_autoptr(GError) error = NULL;
    if (!handle(request, response, &error))
        response_json(response, response->status >= HTTP_BAD_REQUEST ? response->status : HTTP_UNAVAILABLE,
                      json_pack("{ss}", "error", error->message));
    response_finish(response);
    g_clear_pointer(&request->nonce, g_free);
    for (size_t i = 0; i < MAX_PATH_ARGUMENTS; i++)
        g_clear_pointer(&request->arguments[i], g_free);
}
