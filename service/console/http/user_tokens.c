#include "service/console/http/user_tokens.h"

#include "service/console/http/token_limit.h"

const ConsoleUser *user_with_token(const ConsoleSettings *console, Fingerprint token)
{
    const ConsoleUser *found = NULL;
    for (guint i = 0; console->users && i < console->users->len; i++) {
        const ConsoleUser *user = console->users->pdata[i];
        if (user->token && fingerprint_equal(token, fingerprint_of(user->token)))
            found = user;
    }
    return found;
}

static bool refuse_for_now(const ConsoleRequest *request, ConsoleResponse *response, TokenLimit limit, GError **error)
{
    const int seconds = (int)((limit.wait + G_TIME_SPAN_SECOND - 1) / G_TIME_SPAN_SECOND);
    if (limit.is_first)
        g_warning("too many wrong tokens from %s: refusing for %d s", request->client_address, seconds);
    g_autofree char *retry_after = g_strdup_printf("%d", seconds);
    response_add_header(response, "Retry-After", retry_after);
    return REFUSE(response, HTTP_TOO_MANY_REQUESTS, error, "too many wrong tokens; try again in %d s", seconds);
}

bool user_authenticate(ConsoleRequest *request, ConsoleResponse *response, const char *token, GError **error)
{
    const Fingerprint given = fingerprint_of(token);
    const ConsoleUser *user = user_with_token(&request->config->console, given);
    const TokenLimit limit = token_limit_count(request->client_address, given, user != NULL, g_get_monotonic_time());
    if (limit.wait > 0)
        return refuse_for_now(request, response, limit, error);
    if (!user)
        return REFUSE(response, HTTP_UNAUTHORIZED, error, "the token is not valid");
    request->user = user;
    return true;
}

bool user_authenticate_again(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    request->user = user_with_token(&request->config->console, fingerprint_of(request->user->token));
    return request->user || REFUSE(response, HTTP_UNAUTHORIZED, error, "the token is no longer valid");
}
