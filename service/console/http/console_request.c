#include "service/console/http/console_request.h"

#include <string.h>

static const char *last_value(GHashTable *table, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(table, name);
    const char *last = values ? values->pdata[values->len - 1] : "";
    return *last ? last : NULL;
}

const char *request_parameter(const ConsoleRequest *request, const char *name)
{
    return last_value(request->query, name);
}

const char *request_field(const ConsoleRequest *request, const char *name)
{
    return last_value(request->form, name);
}

bool request_read_form(ConsoleRequest *request)
{
    request->form = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    GUriParamsIter fields;
    g_uri_params_iter_init(&fields, request->body->str, (gssize)request->body->len, "&", G_URI_PARAMS_WWW_FORM);
    g_autoptr(GError) error = NULL;
    for (char *name = NULL, *value = NULL; g_uri_params_iter_next(&fields, &name, &value, &error); g_free(name)) {
        if (!g_hash_table_contains(request->form, name))
            g_hash_table_insert(request->form, g_strdup(name), g_ptr_array_new_null_terminated(1, g_free, true));
        g_ptr_array_add(g_hash_table_lookup(request->form, name), value);
    }
    return error == NULL;
}

const char *request_path_below_base(const ConsoleRequest *request)
{
    const char *base = request->config->console.base;
    const char *path = request->path;
    if (g_str_equal(path, base))
        return "/";
    return g_str_has_prefix(path, base) && path[strlen(base)] == '/' ? path + strlen(base) : path;
}

bool request_only_reads(const ConsoleRequest *request)
{
    return g_str_equal(request->method, "GET") || g_str_equal(request->method, "HEAD");
}

char *request_cookie(const ConsoleRequest *request, const char *name)
{
    const char *header = request_header(request, "cookie");
    g_auto(GStrv) cookies = g_strsplit(header ? header : "", ";", -1);
    for (char **cookie = cookies; *cookie; cookie++)
        if (g_str_has_prefix(g_strstrip(*cookie), name) && (*cookie)[strlen(name)] == '=')
            return g_strdup(*cookie + strlen(name) + 1);
    return NULL;
}

const char *request_header(const ConsoleRequest *request, const char *name)
{
    return g_hash_table_lookup(request->headers, name);
}
