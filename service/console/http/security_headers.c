#include "service/console/http/security_headers.h"

static char *content_policy(const char *nonce)
{
    GString *policy = g_string_new("default-src 'none'; ");
    if (nonce)
        g_string_append_printf(policy, "style-src 'nonce-%s'; script-src 'nonce-%s'; ", nonce, nonce);
    g_string_append(policy,
                    "img-src data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'");
    return g_string_free(policy, false);
}

void security_headers_add(const ConsoleRequest *request, ConsoleResponse *response)
{
    g_autofree char *policy = content_policy(request->nonce);
    response_add_header(response, "Content-Security-Policy", policy);
    response_add_header(response, "X-Content-Type-Options", "nosniff");
    /* With no-referrer, a browser would hide the origin of our own forms too. */
    response_add_header(response, "Referrer-Policy", "same-origin");
    response_add_header(response, "Cache-Control", "no-store");
    if (request->is_tls)
        response_add_header(response, "Strict-Transport-Security", "max-age=31536000");
    if (response->status == HTTP_UNAUTHORIZED)
        response_add_header(response, "WWW-Authenticate", "Bearer realm=\"odsrecon\"");
}
