#include "service/reports/signoff/shown_url.h"

#include "checks/db/drivers.h"
#include "checks/db/odbc/connection_string.h"
#include "checks/model/result.h"
#include "common/url.h"

/* Not PostgreSQL's `options` or a cluster's `session`, which can set anything. */
static const char *const harmless_options[] = {"host",      "hostaddr",   "port",    "dbname",    "user",
                                               "service",   "socket",     "auth",    "principal", "qop",
                                               "transport", "timestamps", "sslmode", NULL};

static void append_options(GString *shown, const Url *url)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(url->options), (GCompareFunc)strcmp);
    for (const GList *item = names; item; item = item->next) {
        const char *name = item->data;
        g_string_append_printf(shown, "%c%s=%s", item == names ? '?' : '&', name,
                               g_strv_contains(harmless_options, name) ? url_option(url, name) : MASKED);
    }
}

static char *without_secrets(const char *text)
{
    const Driver *driver = driver_for_url(text, NULL);
    if (driver == &driver_sqlite)
        return g_strdup(text);
    if (driver == &driver_odbc) {
        g_autofree char *attributes = odbc_string_without_secrets(strchr(text, ':') + 1);
        return g_strconcat("odbc:", attributes, NULL);
    }
    g_autoptr(Url) url = url_parse(text, NULL, NULL);
    GString *shown = g_string_new(url->scheme);
    g_string_append(shown, "://");
    if (url->user || url->password)
        g_string_append_printf(shown, "%s%s@", url->user ? url->user : "", url->password ? ":" MASKED : "");
    if (url->host)
        g_string_append_printf(shown, strchr(url->host, ':') ? "[%s]" : "%s", url->host);
    if (url->port)
        g_string_append_printf(shown, ":%d", url->port);
    g_string_append_printf(shown, "/%s", url->path);
    append_options(shown, url);
    return g_string_free(shown, false);
}

char *url_for_report(const char *url)
{
    g_autofree char *shown = without_secrets(url);
    return g_utf8_make_valid(shown, -1);
}
