#include "service/config/listen_address.h"

#include <string.h>

static GInetAddress *parse_host(const char *host)
{
    if (g_ascii_strcasecmp(host, "localhost") == 0)
        return g_inet_address_new_loopback(G_SOCKET_FAMILY_IPV4);
    const bool has_brackets = g_str_has_prefix(host, "[") && g_str_has_suffix(host, "]");
    g_autofree char *bare = has_brackets ? g_strndup(host + 1, strlen(host) - 2) : g_strdup(host);
    return has_brackets == (strchr(bare, ':') != NULL) ? g_inet_address_new_from_string(bare) : NULL;
}

GInetSocketAddress *listen_address_parse(const char *text, GError **error)
{
    const char *colon = strrchr(text, ':');
    guint64 port = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL)) {
        error_set(error, ERROR_USAGE,
                  "\"%s\" does not end in a port up to 65535: write HOST:PORT, such as 127.0.0.1:8470", text);
        return NULL;
    }
    g_autofree char *host = g_strndup(text, (size_t)(colon - text));
    g_autoptr(GInetAddress) address = parse_host(host);
    if (!address) {
        error_set(error, ERROR_USAGE,
                  "\"%s\" is not an address: write localhost, an IPv4 address such as 0.0.0.0, or an IPv6 one such as "
                  "[::1]",
                  host);
        return NULL;
    }
    return G_INET_SOCKET_ADDRESS(g_inet_socket_address_new(address, (guint16)port));
}

char *listen_address_text(GInetSocketAddress *address)
{
    return g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(address));
}
