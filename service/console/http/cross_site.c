#include "service/console/http/cross_site.h"

#include "service/console/http/fingerprint.h"
#include "service/console/http/sign_ins.h"

#include <string.h>

/* A proxy may have changed Host, so `url` counts too. */
static bool is_own_origin(const ConsoleRequest *request, const char *origin)
{
    const ConsoleSettings *console = &request->config->console;
    const char *host = request_header(request, "host");
    g_autofree char *asked = g_strconcat(request->is_tls ? "https://" : "http://", host, NULL);
    g_autofree char *configured =
        console->url ? g_strndup(console->url, strlen(console->url) - strlen(console->base)) : NULL;
    return g_ascii_strcasecmp(origin, asked) == 0 || (configured && g_ascii_strcasecmp(origin, configured) == 0);
}

/* Browsers send Sec-Fetch-Site only over TLS or to loopback, and old ones not at all. */
bool cross_site_is_sender(const ConsoleRequest *request)
{
    const char *site = request_header(request, "sec-fetch-site");
    if (site)
        return !g_str_equal(site, "same-origin") && !g_str_equal(site, "none");
    const char *origin = request_header(request, "origin");
    return origin && !is_own_origin(request, origin);
}

bool cross_site_has_form_token(const ConsoleRequest *request)
{
    const char *given = request_field(request, "form_token");
    g_autofree char *wanted = sign_in_form_token(request->sign_in);
    return given && fingerprint_equal(fingerprint_of(given), fingerprint_of(wanted));
}

/* Browsers read a backslash as a slash, drop tabs and line feeds, and resolve dots even if they are encoded. */
bool cross_site_is_own_address(const char *base, const char *address)
{
    for (const char *at = address; *at; at++)
        if (!g_ascii_isgraph(*at) || *at == '\\')
            return false;
    g_autofree char *path = g_ascii_strdown(address, (gssize)strcspn(address, "?#"));
    return g_str_has_prefix(address, base) && address[strlen(base)] == '/' &&
           !g_regex_match_simple("//|^/%(2f|5c|0|1)|/(\\.|%2e){1,2}(/|$)", path, 0, 0);
}
