#include "service/console/http/console_response.h"

#include "common/json_writer.h"

#include <stdlib.h>

FILE *response_begin(ConsoleResponse *response, HttpStatus status, const char *content_type)
{
    response_finish(response);
    g_clear_pointer(&response->body, free);
    response->status = status;
    response->content_type = content_type;
    response->stream = open_memstream(&response->body, &response->length);
    return response->stream;
}

void response_json(ConsoleResponse *response, HttpStatus status, json_t *document)
{
    json_writer_add(&(JsonWriter){.out = response_begin(response, status, "application/json")}, NULL, document);
}

void response_add_header(ConsoleResponse *response, const char *name, const char *value)
{
    if (!response->headers)
        response->headers = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(response->headers, g_strdup(name));
    g_ptr_array_add(response->headers, g_strdup(value));
}

void response_finish(ConsoleResponse *response)
{
    g_clear_pointer(&response->stream, fclose);
}

void response_clear(ConsoleResponse *response)
{
    response_finish(response);
    g_clear_pointer(&response->body, free);
    g_clear_pointer(&response->headers, g_ptr_array_unref);
}
