#include "service/console/http/console_request.h"

const char *request_parameter(const ConsoleRequest *request, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(request->query, name);
    const char *last = values ? values->pdata[values->len - 1] : "";
    return *last ? last : NULL;
}

const char *request_header(const ConsoleRequest *request, const char *name)
{
    return g_hash_table_lookup(request->headers, name);
}
