#include "service/console/client_origin.h"

#include "service/config/listen_address.h"

static bool is_proxy(const ConsoleSettings *console, GInetAddress *address)
{
    for (char *const *proxy = console->tls_proxies; proxy && *proxy; proxy++) {
        g_autoptr(GInetAddressMask) network = g_inet_address_mask_new_from_string(*proxy, NULL);
        if (g_inet_address_mask_matches(network, address))
            return true;
    }
    return false;
}

/* Some proxies add the client's port. NULL if it is no address. */
static GInetAddress *parse_hop(const char *text)
{
    g_autoptr(GInetSocketAddress) with_port = listen_address_parse(text, NULL);
    return with_port ? g_object_ref(g_inet_socket_address_get_address(with_port))
                     : g_inet_address_new_from_string(text);
}

/* Each proxy appends its own peer, so the list is read from its end. A client may have written all before that. */
static char *forwarded_address(const ConsoleRequest *request, GInetAddress *peer)
{
    const char *header = request_header(request, "x-forwarded-for");
    g_auto(GStrv) hops = g_strsplit(header ? header : "", ",", -1);
    g_autoptr(GInetAddress) client = g_object_ref(peer);
    for (guint i = g_strv_length(hops); i > 0 && is_proxy(&request->config->console, client); i--) {
        GInetAddress *earlier = parse_hop(g_strstrip(hops[i - 1]));
        if (!earlier)
            break;
        g_object_unref(client);
        client = earlier;
    }
    return g_inet_address_to_string(client);
}

ClientOrigin client_origin(const ConsoleRequest *request, GInetAddress *peer, bool has_own_tls)
{
    if (!is_proxy(&request->config->console, peer))
        return (ClientOrigin){.address = g_inet_address_to_string(peer),
                              .is_tls = has_own_tls,
                              .is_exposed = !has_own_tls && !g_inet_address_get_is_loopback(peer)};
    const char *scheme = request_header(request, "x-forwarded-proto");
    const bool is_plain = scheme && g_ascii_strcasecmp(scheme, "http") == 0;
    return (ClientOrigin){.address = forwarded_address(request, peer), .is_tls = !is_plain, .is_exposed = is_plain};
}
