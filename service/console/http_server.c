#include "service/console/http_server.h"

#include "common/interrupt.h"
#include "service/console/client_origin.h"
#include "service/console/dispatch.h"
#include "service/console/http/request_session.h"
#include "service/console/incoming_request.h"
#include "service/console/listening_socket.h"
#include "service/console/open_connections.h"

#include <netinet/in.h>
#include <poll.h>
#include <string.h>

#define TLS_VERSIONS "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"
#define LINGER_TIME (2 * G_TIME_SPAN_SECOND)
#define STOP_TIME (5 * G_TIME_SPAN_SECOND)

enum { CONNECTION_MEMORY_BYTES = 128 << 10, POLL_MS = 20 };

struct HttpServer {
    struct MHD_Daemon *daemon;
    ServedConfig *served;
    HistoryPool *pool;
    OpenConnections connections;
    GMutex certificate_mutex;
    ConsoleCertificate *certificate; /* or NULL */
};

typedef struct {
    OpenConnection open;
    ConsoleCertificate *certificate; /* or NULL */
    IncomingRequest incoming;
    bool must_linger;
} HttpConnection;

static HttpConnection *connection_of(struct MHD_Connection *handle)
{
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static enum MHD_Result send_response(HttpServer *server, struct MHD_Connection *handle, ConsoleResponse *response)
{
    response_finish(response);
    struct MHD_Response *reply =
        response->in_file
            ? MHD_create_response_from_fd(response->length, response->file)
            : MHD_create_response_from_buffer(response->length, response->bytes ? response->bytes->data : NULL,
                                              MHD_RESPMEM_MUST_COPY);
    if (!reply)
        return MHD_NO;
    response->in_file = false; /* the reply closes it */
    MHD_add_response_header(reply, "Content-Type", response->content_type);
    for (guint i = 0; response->headers && i < response->headers->len; i += 2)
        MHD_add_response_header(reply, response->headers->pdata[i], response->headers->pdata[i + 1]);
    open_connections_begin_sending(&server->connections, &connection_of(handle)->open, response->length);
    const enum MHD_Result queued = MHD_queue_response(handle, response->status, reply);
    MHD_destroy_response(reply);
    return queued;
}

/* It ends the connection. */
static enum MHD_Result send_refusal(HttpServer *server, struct MHD_Connection *handle, HttpStatus status,
                                    const char *reason)
{
    ConsoleResponse response = {0};
    dispatch_refuse(&(ConsoleRequest){.is_tls = connection_of(handle)->certificate != NULL}, &response, status, reason);
    response_add_header(&response, "Connection", "close");
    if (status == HTTP_UNAVAILABLE)
        response_add_header(&response, "Retry-After", "5");
    const enum MHD_Result queued = send_response(server, handle, &response);
    response_clear(&response);
    return queued;
}

static ClientOrigin find_origin(struct MHD_Connection *handle, const ConsoleRequest *request)
{
    struct sockaddr *native = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    g_autoptr(GSocketAddress) peer = g_socket_address_new_from_native(
        native, native->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in));
    return client_origin(request, g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(peer)),
                         connection_of(handle)->certificate != NULL);
}

static enum MHD_Result dispatch_and_send(HttpServer *server, struct MHD_Connection *handle, ConsoleRequest *request,
                                         ConsoleResponse *response)
{
    response->spill_dir = request->config->limits.spill_dir;
    dispatch_request(request, response);
    response_finish(response);
    if (!response->write_failure)
        return send_response(server, handle, response);
    g_autofree char *reason = g_strdup_printf("cannot keep a large reply in `spill_dir`: %s; make room there",
                                              g_strerror(response->write_failure));
    g_warning("%s", reason);
    return send_refusal(server, handle, HTTP_UNAVAILABLE, reason);
}

static enum MHD_Result answer(HttpServer *server, struct MHD_Connection *handle, const char *method, const char *path)
{
    HttpConnection *connection = connection_of(handle);
    const IncomingRequest *incoming = &connection->incoming;
    open_connections_begin_handling(&server->connections, &connection->open);
    ConsoleRequest request = {
        .method = method, .path = path, .query = incoming->query, .headers = incoming->headers, .body = incoming->body};
    RequestLoans loans = {.served = server->served, .pool = server->pool, .socket = connection->open.socket};
    request_begin_loans(&request, &loans);
    const ClientOrigin origin = find_origin(handle, &request);
    request.client_address = origin.address;
    request.is_tls = origin.is_tls;
    ConsoleResponse response = {0};
    const enum MHD_Result queued =
        origin.is_exposed && !g_str_equal(path, "/healthz")
            ? send_refusal(server, handle, HTTP_FORBIDDEN,
                           "this request was not encrypted: use https, through a proxy in console.tls_proxies")
            : dispatch_and_send(server, handle, &request, &response);
    request_end_loans(&request, response.status == HTTP_UNAVAILABLE);
    response_clear(&response);
    g_free(origin.address);
    return queued;
}

static enum MHD_Result on_headers(HttpServer *server, struct MHD_Connection *handle, const char *path)
{
    HttpConnection *connection = connection_of(handle);
    IncomingRequest *incoming = &connection->incoming;
    incoming_request_begin(incoming, handle, path);
    connection->must_linger = incoming->refusal != 0;
    if (incoming->refusal)
        return send_refusal(server, handle, incoming->refusal, incoming->reason->message);
    if (interrupt_requested())
        return send_refusal(server, handle, HTTP_UNAVAILABLE, "the console is stopping");
    if (!connection->open.is_excess)
        return MHD_YES;
    g_autofree char *reason =
        g_strdup_printf("the console is at its limit of %u connections: try again", server->connections.limit);
    return send_refusal(server, handle, HTTP_UNAVAILABLE, reason);
}

/* Called for the headers, for each piece of the body, and at its end. Nothing can be sent in the middle of a body. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *handle, const char *path, const char *method,
                                  G_GNUC_UNUSED const char *version, const char *data, size_t *length, void **begun)
{
    IncomingRequest *incoming = &connection_of(handle)->incoming;
    if (!*begun) {
        *begun = incoming;
        return on_headers(server, handle, path);
    }
    if (*length > 0) {
        incoming_request_add_body(incoming, data, *length);
        *length = 0;
        return MHD_YES;
    }
    if (incoming->refusal)
        return send_refusal(server, handle, incoming->refusal, incoming->reason->message);
    return answer(server, handle, method, path);
}

static void *on_request_line(G_GNUC_UNUSED void *server, const char *url, struct MHD_Connection *handle)
{
    connection_of(handle)->incoming.url_length = url ? strlen(url) : 0;
    return NULL;
}

/* To close a socket with unread input resets it, and a client that is still sending would lose the refusal. */
static void discard_input(int socket)
{
    char ignored[BUFSIZ];
    for (const int64_t end = g_get_monotonic_time() + LINGER_TIME; g_get_monotonic_time() < end;)
        if (poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, POLL_MS) > 0 &&
            recv(socket, ignored, sizeof ignored, MSG_DONTWAIT) <= 0)
            return;
}

static void on_completed(void *context, struct MHD_Connection *handle, G_GNUC_UNUSED void **begun,
                         G_GNUC_UNUSED enum MHD_RequestTerminationCode why)
{
    HttpServer *server = context;
    HttpConnection *connection = connection_of(handle);
    incoming_request_clear(&connection->incoming);
    open_connections_begin_reading(&server->connections, &connection->open);
    if (connection->must_linger)
        discard_input(connection->open.socket);
}

static HttpConnection *connection_new(HttpServer *server, struct MHD_Connection *handle)
{
    HttpConnection *connection = g_new0(HttpConnection, 1);
    open_connections_add(&server->connections, &connection->open,
                         MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    g_mutex_lock(&server->certificate_mutex);
    connection->certificate = server->certificate ? console_certificate_ref(server->certificate) : NULL;
    g_mutex_unlock(&server->certificate_mutex);
    /* libmicrohttpd itself knows only the certificate that it began with. */
    if (connection->certificate)
        gnutls_credentials_set(MHD_get_connection_info(handle, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
                               GNUTLS_CRD_CERTIFICATE, connection->certificate->credentials);
    return connection;
}

static void on_connection(void *context, struct MHD_Connection *handle, void **slot,
                          enum MHD_ConnectionNotificationCode event)
{
    HttpServer *server = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = connection_new(server, handle);
        return;
    }
    HttpConnection *connection = *slot;
    open_connections_remove(&server->connections, &connection->open);
    incoming_request_clear(&connection->incoming);
    console_certificate_unref(connection->certificate);
    g_free(connection);
}

/* A table's id may hold a slash, so a path is decoded only once it has been split. */
static size_t leave_encoded(G_GNUC_UNUSED void *context, G_GNUC_UNUSED struct MHD_Connection *handle, char *text)
{
    return strlen(text);
}

/* Without MHD_USE_ERROR_LOG, since its messages quote requests. */
static struct MHD_Daemon *start_daemon(HttpServer *server, int socket)
{
    const ConsoleCertificate *certificate = server->certificate;
    const struct MHD_OptionItem tls_options[] = {
        {.option = MHD_OPTION_HTTPS_MEM_CERT, .ptr_value = certificate ? certificate->chain->str : NULL},
        {.option = MHD_OPTION_HTTPS_MEM_KEY, .ptr_value = certificate ? certificate->key->str : NULL},
        {.option = MHD_OPTION_HTTPS_PRIORITIES, .ptr_value = TLS_VERSIONS},
        {.option = MHD_OPTION_END},
    };
    const unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    // clang-format off
    return MHD_start_daemon(flags | (certificate ? MHD_USE_TLS : 0), 0, NULL, NULL, on_request, server,
                            MHD_OPTION_LISTEN_SOCKET, socket,
                            MHD_OPTION_CONNECTION_LIMIT, server->connections.limit + EXCESS_CONNECTIONS,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY_BYTES,
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
                            MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,
                            MHD_OPTION_UNESCAPE_CALLBACK, leave_encoded, NULL,
                            MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
                            certificate ? MHD_OPTION_ARRAY : MHD_OPTION_END, tls_options,
                            MHD_OPTION_END);
    // clang-format on
}

static void server_free(HttpServer *server)
{
    history_pool_free(server->pool);
    console_certificate_unref(server->certificate);
    g_free(server);
}

HttpServer *http_server_start(ServedConfig *served, const char *listen, ConsoleCertificate *certificate, GError **error)
{
    g_autofree char *bound = NULL;
    const int socket = listening_socket_open(listen, &bound, error);
    if (socket < 0)
        return NULL;
    HttpServer *server = g_new(HttpServer, 1);
    *server = (HttpServer){.served = served,
                           .pool = history_pool_new(),
                           .connections.limit = listening_socket_connection_limit(),
                           .certificate = certificate ? console_certificate_ref(certificate) : NULL};
    server->daemon = start_daemon(server, socket);
    if (!server->daemon) {
        error_set(error, ERROR_FAILED, "cannot start the server on %s", bound);
        server_free(server);
        return NULL;
    }
    g_message("listening on %s://%s", certificate ? "https" : "http", bound);
    return server;
}

void http_server_set_certificate(HttpServer *server, ConsoleCertificate *certificate)
{
    g_mutex_lock(&server->certificate_mutex);
    console_certificate_unref(server->certificate);
    server->certificate = console_certificate_ref(certificate);
    g_mutex_unlock(&server->certificate_mutex);
}

void http_server_tidy(HttpServer *server)
{
    open_connections_cut_overdue(&server->connections);
    history_pool_close_idle(server->pool);
}

void http_server_stop(HttpServer *server)
{
    const int64_t end = g_get_monotonic_time() + STOP_TIME;
    while (open_connections_any_answering(&server->connections) && g_get_monotonic_time() < end)
        g_usleep(POLL_MS * G_TIME_SPAN_MILLISECOND);
    MHD_stop_daemon(server->daemon);
    server_free(server);
}
