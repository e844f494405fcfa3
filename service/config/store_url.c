#include "service/config/store_url.h"

#include "common/secret.h"

#include <libpq-fe.h>
#include <string.h>

static bool check_postgresql_url(const char *url, GError **error)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    if (!options)
        return FAIL(error, ERROR_USAGE, "this is not a valid PostgreSQL URL");
    for (const PQconninfoOption *option = options; option->keyword; option++)
        if (g_str_has_suffix(option->keyword, "password"))
            secret_register(option->val);
    PQconninfoFree(options);
    return true;
}

const char *store_sqlite_path(const char *url)
{
    if (!g_str_has_prefix(url, "sqlite:"))
        return NULL;
    const char *path = url + strlen("sqlite:");
    return g_str_has_prefix(path, "//") ? path + 2 : path;
}

bool store_check_url(const char *url, GError **error)
{
    const char *path = store_sqlite_path(url);
    if (path && *path)
        return true;
    if (g_str_has_prefix(url, "postgresql://") || g_str_has_prefix(url, "postgres://"))
        return check_postgresql_url(url, error);
    return FAIL(error, ERROR_USAGE, "write sqlite:PATH or postgresql://USER@HOST/DATABASE");
}
