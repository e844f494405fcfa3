/*
 * The binary transport begins with a SASL exchange, whose messages are a status byte, a 32-bit length and a payload.
 * The client sends START with the mechanism, PLAIN, and then COMPLETE with NUL, the user, NUL and the password. The
 * server answers COMPLETE, or BAD or ERROR with a reason. After that, each Thrift message is framed by its 32-bit
 * length.
 *
 * A call that is abandoned leaves its reply unread, so the next call connects and logs in again. The session's handle
 * stays valid as long as the server keeps the session.
 *
 * The HTTP transport POSTs each message, with Basic or Bearer authentication.
 */
#include "checks/db/hive/transport.h"

#include "checks/db/hive/results.h"

#include <string.h>

enum { LENGTH_BYTES = 4, CALL_REQUEST = 1 };
enum { SASL_START = 1, SASL_BAD = 3, SASL_ERROR = 4, SASL_COMPLETE = 5, MAX_SASL_BYTES = 4096 };

static bool prepare_http(HiveTransport *transport, const Url *url, const char *token, GError **error)
{
    const char *path = url_option(url, "http_path") ? url_option(url, "http_path") : "cliservice";
    g_autofree char *escaped = g_uri_escape_string(path + (*path == '/'), "/", FALSE);
    transport->http_path = g_strconcat("/", escaped, NULL);
    if (token) {
        g_autofree char *bearer = g_strconcat("Bearer ", token, NULL);
        if (!cluster_client_add_header(transport->client, "Authorization", bearer, error))
            return false;
    } else {
        cluster_client_set_login(transport->client, transport->user, transport->password);
    }
    if (!cluster_client_add_header(transport->client, "Content-Type", "application/x-thrift", error))
        return false;
    return cluster_client_add_header(transport->client, "X-XSRF-HEADER", "true", error);
}

bool hive_transport_init(HiveTransport *transport, const Db *db, const Url *url, GError **error)
{
    const char *mode = url_option(url, "transport");
    bool http = g_strcmp0(mode, "http") == 0;
    if (mode && !http && !g_str_equal(mode, "binary"))
        return FAIL(error, ERROR_USAGE, "the URL's option transport is '%s'; write binary or http", mode);
    if (!http && (db->spec->token || url_option(url, "http_path")))
        return FAIL(error, ERROR_USAGE, "a token or an http_path needs transport=http in the URL");

    /* A server without authentication still refuses an empty user or password. */
    const char *password = db->spec->password ? db->spec->password : url->password;
    transport->user = g_strdup(url->user ? url->user : "anonymous");
    transport->password = g_strdup(password && *password ? password : "anonymous");
    int32_t port = http ? HIVE_HTTP_PORT : HIVE_BINARY_PORT;
    transport->client = cluster_client_new(db, url, port, port, db->spec->token != NULL);
    if (!http)
        return true;
    return prepare_http(transport, url, db->spec->token, error);
}

void hive_transport_clear(HiveTransport *transport)
{
    cluster_client_free(transport->client);
    g_free(transport->http_path);
    g_free(transport->user);
    g_free(transport->password);
}

static void append_frame(GString *out, const char *data, size_t length)
{
    append_big_endian(out, length, LENGTH_BYTES);
    g_string_append_len(out, data, (gssize)length);
}

static bool send_login(const HiveTransport *transport, GError **error)
{
    g_autoptr(GString) login = g_string_new(NULL);
    g_string_printf(login, "%c%s%c%s", 0, transport->user, 0, transport->password);
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_append_c(out, SASL_START);
    append_frame(out, "PLAIN", strlen("PLAIN"));
    g_string_append_c(out, SASL_COMPLETE);
    append_frame(out, login->str, login->len);
    return cluster_client_send(transport->client, out, error);
}

static bool log_in(const HiveTransport *transport, GError **error)
{
    if (!cluster_client_connect(transport->client, error))
        return false;
    if (!send_login(transport, error))
        return false;
    const GString *head = cluster_client_receive(transport->client, 1 + LENGTH_BYTES, error);
    if (!head)
        return false;
    char status = head->str[0];
    size_t length = read_big_endian(head->str + 1, LENGTH_BYTES);
    if (status < SASL_BAD || status > SASL_COMPLETE || length > MAX_SASL_BYTES)
        return FAIL(error, ERROR_USAGE,
                    "the server does not speak SASL; check the port, and whether the URL needs "
                    "transport=http or sslmode=require");
    const GString *text = cluster_client_receive(transport->client, length, error);
    if (!text)
        return false;
    if (status != SASL_COMPLETE)
        return FAIL(error, ERROR_USAGE,
                    "the server refused the login (%s); check the user and password, or use an odbc: "
                    "connection for Kerberos",
                    text->str);
    return true;
}

static const GString *exchange_frames(HiveTransport *transport, const GString *message, GError **error)
{
    if (!transport->ready && !log_in(transport, error))
        return NULL;
    transport->ready = false;
    g_autoptr(GString) frame = g_string_new(NULL);
    append_frame(frame, message->str, message->len);
    if (!cluster_client_send(transport->client, frame, error))
        return NULL;
    const GString *head = cluster_client_receive(transport->client, LENGTH_BYTES, error);
    if (!head)
        return NULL;
    const GString *reply = cluster_client_receive(transport->client, read_big_endian(head->str, LENGTH_BYTES), error);
    transport->ready = reply != NULL;
    return reply;
}

/* Never tried again: a repeated fetch would skip a batch of rows. */
static const GString *exchange_http(const HiveTransport *transport, const GString *message, GError **error)
{
    ClusterReply reply;
    if (!cluster_client_request(transport->client, "POST", transport->http_path, message, &reply, error))
        return NULL;
    if (reply.status != 200) {
        cluster_client_fail_status(transport->client, &reply, error);
        return NULL;
    }
    return reply.body;
}

bool hive_call(HiveTransport *transport, const char *call, const GString *fields, Thrift *reply, GError **error)
{
    g_autoptr(GString) message = g_string_new(NULL);
    transport->sequence = transport->sequence % INT32_MAX + 1;
    thrift_begin_call(message, call, transport->sequence);
    thrift_put_struct(message, CALL_REQUEST, fields);
    thrift_end(message);
    thrift_end(message);
    const GString *answer =
        transport->http_path ? exchange_http(transport, message, error) : exchange_frames(transport, message, error);
    if (!answer)
        return false;
    if (!thrift_read_reply(answer->str, answer->len, call, transport->sequence, reply, error))
        return false;
    return hive_check_status(*reply, error);
}
