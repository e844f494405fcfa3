#include "service/console/listening_socket.h"

#include "service/config/listen_address.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

enum {
    MAX_CONNECTIONS = 512,
    MIN_CONNECTIONS = 8,
    FILES_PER_CONNECTION = 2, /* its socket, and a large reply */
    OTHER_FILES = EXCESS_CONNECTIONS + 96,
    WANTED_FILES = FILES_PER_CONNECTION * MAX_CONNECTIONS + OTHER_FILES,
};

static GSocket *listen_at(GSocketAddress *address, GError **error)
{
    g_autoptr(GSocket) socket =
        g_socket_new(g_socket_address_get_family(address), G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
    if (!socket || !g_socket_bind(socket, address, true, error))
        return NULL;
    g_socket_set_listen_backlog(socket, MAX_CONNECTIONS);
    return g_socket_listen(socket, error) ? g_steal_pointer(&socket) : NULL;
}

int listening_socket_open(const char *listen, char **bound, GError **error)
{
    g_autoptr(GInetSocketAddress) address = listen_address_parse(listen, error);
    if (!address)
        return -1;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GSocket) socket = listen_at(G_SOCKET_ADDRESS(address), &cause);
    g_autoptr(GSocketAddress) local = socket ? g_socket_get_local_address(socket, &cause) : NULL;
    const int descriptor = local ? fcntl(g_socket_get_fd(socket), F_DUPFD_CLOEXEC, 0) : -1;
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
        error_set(error, ERROR_USAGE, "cannot listen on %s: the port is in use. Choose another with --listen", listen);
    else if (descriptor < 0)
        error_set(error, ERROR_USAGE, "cannot listen on %s: %s", listen, cause ? cause->message : g_strerror(errno));
    else
        *bound = listen_address_text(G_INET_SOCKET_ADDRESS(local));
    return descriptor;
}

guint listening_socket_connection_limit(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(MAX(files.rlim_cur, WANTED_FILES), files.rlim_max);
    setrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur >= WANTED_FILES)
        return MAX_CONNECTIONS;
    const int limit = MAX(((int)files.rlim_cur - OTHER_FILES) / FILES_PER_CONNECTION, MIN_CONNECTIONS);
    g_warning("the limit of %d open files allows %d connections; raise it to %d for all %d", (int)files.rlim_cur, limit,
              WANTED_FILES, MAX_CONNECTIONS);
    return (guint)limit;
}
