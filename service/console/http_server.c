#include "service/console/http_server.h"

#include "common/interrupt.h"
#include "service/console/dispatch.h"
#include "service/console/http/request_session.h"

#include <gio/gio.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <string.h>

static enum MHD_Result add_header(void *headers, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    g_hash_table_insert(headers, g_ascii_strdown(name, -1), g_strdup(value));
    return MHD_YES;
}

static char *decode(const char *text)
{
    g_autofree char *decoded = g_uri_unescape_string(text ? text : "", NULL);
    return g_utf8_make_valid(decoded ? decoded : text, -1);
}

static enum MHD_Result add_parameter(void *query, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
    g_autofree char *key = decode(name);
    if (!g_hash_table_contains(query, key))
        g_hash_table_insert(query, g_strdup(key), g_ptr_array_new_null_terminated(1, g_free, true));
    g_ptr_array_add(g_hash_table_lookup(query, key), decode(value));
    return MHD_YES;
}

/* A table's id may hold a slash, so a path is decoded only once it has been split. */
static size_t leave_encoded(G_GNUC_UNUSED void *context, G_GNUC_UNUSED struct MHD_Connection *connection, char *text)
{
    return strlen(text);
}

static enum MHD_Result send_response(struct MHD_Connection *connection, ConsoleResponse *response)
{
    if (response->write_failure)
        return MHD_NO;
    struct MHD_Response *reply =
        response->in_file
            ? MHD_create_response_from_fd(response->length, response->file)
            : MHD_create_response_from_buffer(response->length, response->bytes->data, MHD_RESPMEM_MUST_COPY);
    response->in_file = false;
    MHD_add_response_header(reply, "Content-Type", response->content_type);
    for (guint i = 0; response->headers && i < response->headers->len; i += 2)
        MHD_add_response_header(reply, response->headers->pdata[i], response->headers->pdata[i + 1]);
    const enum MHD_Result queued = MHD_queue_response(connection, response->status, reply);
    MHD_destroy_response(reply);
    return queued;
}

static enum MHD_Result on_request(void *shared, struct MHD_Connection *connection, const char *path, const char *method,
                                  G_GNUC_UNUSED const char *version, const char *data, size_t *length, void **body)
{
    if (!*body) {
        *body = g_string_new(NULL);
        return MHD_YES;
    }
    if (*length > 0) {
        g_string_append_len(*body, data, (gssize)*length);
        *length = 0;
        return MHD_YES;
    }
    g_autoptr(GHashTable) headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) query =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_header, headers);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, query);
    ConsoleRequest request = {.method = method,
                              .path = path,
                              .query = query,
                              .headers = headers,
                              .body = *body,
                              .client_address = "127.0.0.1"};
    RequestLoans loans = *(const RequestLoans *)shared;
    loans.socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    request_begin_loans(&request, &loans);
    ConsoleResponse response = {0};
    dispatch_request(&request, &response);
    request_end_loans(&request, response.status == HTTP_UNAVAILABLE);
    const enum MHD_Result queued = send_response(connection, &response);
    response_clear(&response);
    return queued;
}

static void on_completed(G_GNUC_UNUSED void *context, G_GNUC_UNUSED struct MHD_Connection *connection, void **body,
                         G_GNUC_UNUSED enum MHD_RequestTerminationCode why)
{
    if (*body)
        g_string_free(*body, true);
}

bool http_server_run(ServedConfig *served, const char *listen, GError **error)
{
    g_autoptr(GSocketConnectable) named = g_network_address_parse(listen, 0, error);
    if (!named)
        return false;
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons(g_network_address_get_port(G_NETWORK_ADDRESS(named))),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    RequestLoans shared = {.served = served, .pool = history_pool_new()};
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
                         on_request, &shared, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_UNESCAPE_CALLBACK,
                         leave_encoded, NULL, MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL, MHD_OPTION_END);
    if (!daemon)
        return FAIL(error, ERROR_FAILED, "cannot listen on %s", listen);
    while (interrupt_sleep(G_TIME_SPAN_SECOND, NULL))
        history_pool_close_idle(shared.pool);
    MHD_stop_daemon(daemon);
    history_pool_free(shared.pool);
    return true;
}
