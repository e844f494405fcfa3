#include "service/console/incoming_request.h"

#include <string.h>

static void refuse_size(IncomingRequest *incoming, HttpStatus status, const char *what, int limit)
{
    if (incoming->refusal)
        return;
    incoming->refusal = status;
    error_set(&incoming->reason, ERROR_USAGE, "the limit for a request's %s is %d KB", what, limit >> 10);
}

/* NULL after a refusal. The text is not quoted, since it may be a token. */
static char *decode(IncomingRequest *incoming, const char *text, const char *what)
{
    g_autofree char *decoded = g_uri_unescape_string(text, NULL);
    if (incoming->refusal)
        return NULL;
    if (decoded && g_utf8_validate(decoded, -1, NULL))
        return g_steal_pointer(&decoded);
    incoming->refusal = HTTP_BAD_REQUEST;
    error_set(&incoming->reason, ERROR_USAGE,
              decoded ? "the %s is not UTF-8"
                      : "the %s holds %%00, or a %% without two hex digits: write %%25 for a %%",
              what);
    return NULL;
}

static enum MHD_Result add_parameter(void *context, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *encoded_name,
                                     const char *encoded_value)
{
    IncomingRequest *incoming = context;
    g_autofree char *name = decode(incoming, encoded_name, "query");
    char *value = decode(incoming, encoded_value ? encoded_value : "", "query");
    if (!value)
        return MHD_NO;
    if (!g_hash_table_contains(incoming->query, name))
        g_hash_table_insert(incoming->query, g_strdup(name), g_ptr_array_new_null_terminated(1, g_free, true));
    g_ptr_array_add(g_hash_table_lookup(incoming->query, name), value);
    return MHD_YES;
}

/* A repeated header is one list, as HTTP has it. */
static enum MHD_Result add_header(void *headers, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    char *key = g_ascii_strdown(name, -1);
    g_autofree char *text = g_strstrip(g_utf8_make_valid(value ? value : "", -1));
    const char *earlier = g_hash_table_lookup(headers, key);
    const char *separator = g_str_equal(key, "cookie") ? "; " : ", ";
    g_hash_table_insert(headers, key, earlier ? g_strconcat(earlier, separator, text, NULL) : g_steal_pointer(&text));
    return MHD_YES;
}

void incoming_request_begin(IncomingRequest *incoming, struct MHD_Connection *connection, const char *path)
{
    incoming->body = g_string_new(NULL);
    incoming->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    incoming->query = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    if (incoming->url_length > MAX_URL_BYTES)
        refuse_size(incoming, HTTP_URL_TOO_LONG, "path and query", MAX_URL_BYTES);
    const size_t head_bytes = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    if (head_bytes > incoming->url_length + MAX_HEADER_BYTES)
        refuse_size(incoming, HTTP_HEADERS_TOO_LARGE, "headers", MAX_HEADER_BYTES);
    const char *promised = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
    if (promised && g_ascii_strtoull(promised, NULL, 10) > MAX_BODY_BYTES)
        refuse_size(incoming, HTTP_TOO_LARGE, "body", MAX_BODY_BYTES);
    g_free(decode(incoming, path, "path"));
    if (incoming->refusal)
        return;
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_header, incoming->headers);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, incoming);
}

void incoming_request_add_body(IncomingRequest *incoming, const char *data, size_t length)
{
    if (incoming->body->len + length > MAX_BODY_BYTES)
        refuse_size(incoming, HTTP_TOO_LARGE, "body", MAX_BODY_BYTES);
    if (!incoming->refusal)
        g_string_append_len(incoming->body, data, (gssize)length);
}

void incoming_request_clear(IncomingRequest *incoming)
{
    g_clear_pointer(&incoming->query, g_hash_table_unref);
    g_clear_pointer(&incoming->headers, g_hash_table_unref);
    if (incoming->body)
        g_string_free(incoming->body, true);
    g_clear_error(&incoming->reason);
    *incoming = (IncomingRequest){0};
}
