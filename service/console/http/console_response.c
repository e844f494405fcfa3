#include "service/console/http/console_response.h"

#include "common/json_writer.h"
#include "common/temp_file.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_BYTES_IN_MEMORY = 1 << 20 };

static bool move_to_file(ConsoleResponse *response)
{
    response->file = temp_file_open(response->spill_dir ? response->spill_dir : g_get_tmp_dir());
    response->in_file = response->file >= 0;
    g_autoptr(GByteArray) bytes = g_steal_pointer(&response->bytes);
    return response->in_file ? temp_file_write(response->file, 0, bytes->data, bytes->len) : false;
}

static bool append_to_body(ConsoleResponse *response, const char *data, size_t length)
{
    if (!response->in_file && response->length + length <= MAX_BYTES_IN_MEMORY) {
        g_byte_array_append(response->bytes, (const guint8 *)data, (guint)length);
        return true;
    }
    if (!response->in_file && !move_to_file(response))
        return false;
    return temp_file_write(response->file, response->length, data, length);
}

/* A failure is kept for the server, which then sends none of the body. */
static ssize_t write_body(void *context, const char *data, size_t length)
{
    ConsoleResponse *response = context;
    if (!response->write_failure && !append_to_body(response, data, length))
        response->write_failure = errno;
    response->length += length;
    return (ssize_t)length;
}

static void drop_body(ConsoleResponse *response)
{
    response_finish(response);
    g_clear_pointer(&response->bytes, g_byte_array_unref);
    if (response->in_file)
        close(response->file);
    response->in_file = false;
    response->length = 0;
    response->write_failure = 0;
}

FILE *response_begin(ConsoleResponse *response, HttpStatus status, const char *content_type)
{
    drop_body(response);
    response->status = status;
    response->content_type = content_type;
    response->bytes = g_byte_array_new();
    response->stream = fopencookie(response, "w", (cookie_io_functions_t){.write = write_body});
    return response->stream;
}

void response_json(ConsoleResponse *response, HttpStatus status, json_t *document)
{
    response_begin(response, status, "application/json");
    response->document = document;
}

void response_add_header(ConsoleResponse *response, const char *name, const char *value)
{
    if (!response->headers)
        response->headers = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(response->headers, g_strdup(name));
    g_ptr_array_add(response->headers, g_strdup(value));
}

void response_redirect(ConsoleResponse *response, const char *address)
{
    response_begin(response, HTTP_SEE_OTHER, "text/plain; charset=utf-8");
    response_add_header(response, "Location", address);
}

/* With SameSite=Strict, a link in a chat or a mail would not find the cookie. */
void response_set_cookie(const ConsoleRequest *request, ConsoleResponse *response, const char *name, const char *value,
                         GTimeSpan life)
{
    const char *base = request->config->console.base;
    g_autofree char *cookie =
        g_strdup_printf("%s=%s; Path=%s; Max-Age=%" G_GINT64_FORMAT "; HttpOnly; SameSite=Lax%s", name, value,
                        *base ? base : "/", life / G_TIME_SPAN_SECOND, request->is_tls ? "; Secure" : "");
    response_add_header(response, "Set-Cookie", cookie);
}

void response_finish(ConsoleResponse *response)
{
    if (response->document)
        json_writer_add(&(JsonWriter){.out = response->stream}, NULL, g_steal_pointer(&response->document));
    g_clear_pointer(&response->stream, fclose);
}

void response_clear(ConsoleResponse *response)
{
    drop_body(response);
    g_clear_pointer(&response->headers, g_ptr_array_unref);
}
