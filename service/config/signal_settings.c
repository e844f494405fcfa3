#include "service/config/signal_settings.h"

#include "common/url.h"

#include <string.h>

enum { REDIS_PORT = 6379 };

void redis_address_free(RedisAddress *address)
{
    if (!address)
        return;
    g_free(address->host);
    g_free(address->socket);
    g_free(address->user);
    g_free(address->password);
    g_free(address);
}

static bool fill_address(RedisAddress *address, const Url *url, GError **error)
{
    bool is_redis = strcmp(url->scheme, "redis") == 0;
    bool has_host = url->host && *url->host;
    const char *database = url_option(url, "db");
    if (is_redis && has_host) {
        address->host = g_strdup(url->host);
        address->port = url->port ? url->port : REDIS_PORT;
        database = *url->path ? url->path : database;
    } else if ((is_redis || strcmp(url->scheme, "unix") == 0 || strcmp(url->scheme, "redis+unix") == 0) && !has_host &&
               *url->path) {
        address->socket = g_strconcat("/", url->path, NULL);
    } else {
        return FAIL(error, ERROR_USAGE, "%swrite redis://HOST:PORT/DB or unix:///PATH?db=DB",
                    strcmp(url->scheme, "rediss") == 0 ? "TLS to Redis needs a local proxy; " : "");
    }
    guint64 number = 0;
    if (database && !g_ascii_string_to_unsigned(database, 10, 0, INT32_MAX, &number, NULL))
        return FAIL(error, ERROR_USAGE, "the Redis database \"%s\" is not a number", database);
    address->database = (unsigned)number;
    address->user = url->user && *url->user ? g_strdup(url->user) : NULL;
    address->password = g_strdup(url->password);
    return true;
}

RedisAddress *redis_address_parse(const char *url, GError **error)
{
    g_autoptr(Url) parts = url_parse(url, (const char *const[]){"db", NULL}, error);
    RedisAddress *address = g_new0(RedisAddress, 1);
    if (parts && fill_address(address, parts, error))
        return address;
    redis_address_free(address);
    return NULL;
}

static bool check_url(const char *text, GError **error)
{
    RedisAddress *address = redis_address_parse(text, error);
    bool valid = address != NULL;
    redis_address_free(address);
    return valid;
}

static bool has_once(const char *text, const char *part)
{
    return strstr(text, part) && strstr(text, part) == g_strrstr(text, part);
}

static bool check_key(const char *text, GError **error)
{
    return (has_once(text, "{table}") && has_once(text, "{partition}")) ||
           FAIL(error, ERROR_USAGE, "the pattern needs {table} and {partition}, once each");
}

#define SIGNALS(name, type) SETTING(#name, type, SignalSettings, name)

const Setting signal_settings[] = {
    {SIGNALS(url, SETTING_TEXT), .required = true, .check = check_url, .help = "Where Redis is"},
    {SIGNALS(user, SETTING_TEXT), .help = "The ACL user"},
    {SIGNALS(password, SETTING_TEXT), .secret = true, .help = "The password"},
    {SIGNALS(key, SETTING_TEXT), .fallback = "odsrecon:sync:{table}:{partition}", .check = check_key,
     .help = "The key that a sync sets"},
    {SIGNALS(verdict_key, SETTING_TEXT), .fallback = "odsrecon:verdict:{table}:{partition}", .check = check_key,
     .help = "The key at which the verdict is set"},
    {SIGNALS(timeout, SETTING_DURATION), .fallback = "10s", .min = 100 * G_TIME_SPAN_MILLISECOND,
     .max = 10 * G_TIME_SPAN_MINUTE, .help = "How long to wait for Redis"},
    {SIGNALS(keep, SETTING_DURATION), .fallback = "30d", .help = "How long both keys stay after a verdict"},
    {0},
};
