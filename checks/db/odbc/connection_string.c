#include "checks/db/odbc/connection_string.h"

#include "checks/db/odbc/manager.h"
#include "checks/db/server.h"
#include "common/secret.h"

#include <odbcinst.h>
#include <string.h>

#define PSQLODBC_KEYWORDS "UseDeclareFetch=1;Fetch=1000;LFConversion=0;ByteaAsLongVarBinary=1;KeepaliveTime=60"

enum { MAX_STRING_BYTES = 8192, MAX_SETTING_BYTES = 1024, TIMEOUT_MARGIN_SECONDS = 5 };
enum { POSTGRESQL_PORT = 5432, MYSQL_DEFAULT_PORT = 3306 };

/* Automatic reconnection is turned off, since a new session would lack our settings. The last entry matches any. */
static const OdbcQuirks known_drivers[] = {
    {.library = "psqlodbca",
     .keywords = PSQLODBC_KEYWORDS ";ConnSettings={SET client_encoding = 'UTF8'}",
     .default_port = POSTGRESQL_PORT,
     .narrow = true,
     .rereads_values = true,
     .text_moments = true},
    {.library = "psqlodbc",
     .keywords = PSQLODBC_KEYWORDS,
     .default_port = POSTGRESQL_PORT,
     .rereads_values = true,
     .text_moments = true},
    {.library = "maodbc",
     .keywords = "CHARSET=utf8mb4;AUTO_RECONNECT=0;READ_TIMEOUT=$",
     .default_port = MYSQL_DEFAULT_PORT,
     .narrow = true,
     .buffers_rows = true,
     .text_moments = true},
    {.library = "myodbc",
     .keywords = "AUTO_RECONNECT=0",
     .default_port = MYSQL_DEFAULT_PORT,
     .buffers_rows = true,
     .text_moments = true},
    {.library = "sqlite3odbc",
     .keywords = "StepAPI=1;NoCreat=1;NoWCHAR=1;BigInt=1",
     .narrow = true,
     .single_rows = true,
     .text_moments = true},
    {.library = "msodbcsql", .keywords = ""},
    {.library = "libsqora", .keywords = ""},
    {.library = "", .keywords = "", .unknown = true},
};

typedef struct {
    char *keyword;
    char *value;
    char *written; /* both, as they were given */
} ConnectionAttribute;

static void clear_attribute(void *data)
{
    ConnectionAttribute *attribute = data;
    g_free(attribute->keyword);
    g_free(attribute->value);
    g_free(attribute->written);
}

/* Returns where the value ends, or NULL if its braces are malformed. */
static const char *read_value(const char *at, GString *value)
{
    at += strspn(at, " ");
    if (*at != '{') {
        g_string_append_len(value, at, (gssize)strcspn(at, ";"));
        return at + value->len;
    }
    for (at++; at[0] != '}' || at[1] == '}'; at += *at == '}' ? 2 : 1) {
        if (!*at)
            return NULL;
        g_string_append_c(value, *at);
    }
    at++;
    at += strspn(at, " ");
    return *at == ';' || !*at ? at : NULL;
}

/* An error never quotes the text: if it cannot be parsed, its password cannot be found and hidden. */
static GArray *parse(const char *text, GError **error)
{
    g_autoptr(GArray) attributes = g_array_new(FALSE, FALSE, sizeof(ConnectionAttribute));
    g_array_set_clear_func(attributes, clear_attribute);
    for (const char *at = text + strspn(text, "; "); *at; at += strspn(at, "; ")) {
        size_t length = strcspn(at, "=;");
        g_autoptr(GString) value = g_string_new(NULL);
        const char *end = at[length] == '=' ? read_value(at + length + 1, value) : NULL;
        if (!end) {
            error_set(error, ERROR_USAGE,
                      "part %u of the ODBC connection string is not Keyword=value; put a value that "
                      "holds a ; in {braces}, and double each } in it",
                      attributes->len + 1);
            return NULL;
        }
        ConnectionAttribute attribute = {.keyword = g_strstrip(g_ascii_strdown(at, (gssize)length)),
                                         .value = g_strdup(value->str),
                                         .written = g_strndup(at, (gsize)(end - at))};
        g_array_append_val(attributes, attribute);
        at = end;
    }
    return g_steal_pointer(&attributes);
}

static const char *value_of(const GArray *attributes, const char *keyword)
{
    for (guint i = 0; i < attributes->len; i++)
        if (g_str_equal(g_array_index(attributes, ConnectionAttribute, i).keyword, keyword))
            return g_array_index(attributes, ConnectionAttribute, i).value;
    return NULL;
}

bool odbc_check_string(const char *text, GError **error)
{
    if (strlen(text) > MAX_STRING_BYTES)
        return FAIL(error, ERROR_USAGE, "the ODBC connection string is longer than the limit of %d bytes",
                    MAX_STRING_BYTES);
    g_autoptr(GArray) attributes = parse(text, error);
    if (!attributes)
        return false;
    for (guint i = 0; i < attributes->len; i++) {
        const ConnectionAttribute *attribute = &g_array_index(attributes, ConnectionAttribute, i);
        if (g_regex_match_simple("pwd|pass|secret|token|key$", attribute->keyword, G_REGEX_RAW, 0)) {
            secret_register(attribute->value);
            secret_register(strchr(attribute->written, '=') + 1);
        }
    }
    if (!value_of(attributes, "driver") && !value_of(attributes, "dsn") && !value_of(attributes, "filedsn"))
        return FAIL(error, ERROR_USAGE, "an ODBC connection string needs Driver=NAME or DSN=NAME");
    return true;
}

static char *driver_setting(const char *section, const char *file)
{
    char found[MAX_SETTING_BYTES] = "";
    odbc_manager_init();
    SQLGetPrivateProfileString(section, "Driver", section, found, sizeof found, file);
    return g_strdup(found);
}

/* A DSN names a driver in odbc.ini. A driver is a library, or a name for one in odbcinst.ini. */
static const OdbcQuirks *quirks_of(const GArray *attributes)
{
    const char *named = value_of(attributes, "driver");
    const char *source = value_of(attributes, "dsn");
    g_autofree char *driver = named ? g_strdup(named) : driver_setting(source ? source : "Default", "odbc.ini");
    g_autofree char *library = driver_setting(g_strstrip(driver), "odbcinst.ini");
    g_autofree char *file = g_path_get_basename(library);
    const OdbcQuirks *quirks = known_drivers;
    while (!strstr(file, quirks->library))
        quirks++;
    return quirks;
}

/* The value of the first of these keywords in the string, or else in its data source. */
static char *find_keyword(const GArray *attributes, const char *const *keywords)
{
    for (const char *const *keyword = keywords; *keyword; keyword++)
        if (value_of(attributes, *keyword))
            return g_strstrip(g_strdup(value_of(attributes, *keyword)));
    const char *source = value_of(attributes, "dsn");
    for (const char *const *keyword = keywords; source && *keyword; keyword++) {
        char found[MAX_SETTING_BYTES] = "";
        odbc_manager_init();
        SQLGetPrivateProfileString(source, *keyword, "", found, sizeof found, "odbc.ini");
        if (*found)
            return g_strdup(found);
    }
    return NULL;
}

/* Vendors write a server as HOST, HOST:PORT, tcp:HOST,PORT (SQL Server) or //HOST:PORT/SERVICE (Oracle). */
static void find_server(const GArray *attributes, char **host, char **port)
{
    static const char *const hosts[] = {"server", "servername", "host", "hostname", "address", "dbq", NULL};
    static const char *const ports[] = {"port", "portnumber", "tcp_port", NULL};
    g_autofree char *written = find_keyword(attributes, hosts);
    const char *login_end = written ? strrchr(written, '@') : NULL;
    const char *server = login_end ? login_end + 1 : written;
    g_autoptr(GRegex) form = g_regex_new("^(?:tcp:|//)?([^:,/]+)(?:[:,] *(\\d+))?(?:/.*)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const bool has_form = server && g_regex_match(form, server, 0, &match);
    g_autofree char *own_port = has_form ? g_match_info_fetch(match, 2) : NULL;
    *host = has_form ? g_match_info_fetch(match, 1) : g_strdup(server);
    *port = own_port && *own_port ? g_steal_pointer(&own_port) : find_keyword(attributes, ports);
}

bool odbc_find_server(const char *text, char **host, char **port)
{
    g_autoptr(GArray) attributes = parse(text, NULL);
    if (attributes)
        find_server(attributes, host, port);
    return *host != NULL;
}

char *odbc_server_address(const char *text)
{
    g_autoptr(GArray) attributes = parse(text, NULL);
    if (!attributes)
        return NULL;
    const int32_t default_port = quirks_of(attributes)->default_port;
    g_autofree char *host = NULL;
    g_autofree char *port = NULL;
    find_server(attributes, &host, &port);
    return host || default_port != 0 ? db_server_address(host, port, default_port) : NULL;
}

/* A login may also be written as USER/PASSWORD, and before a server's name. */
static bool is_harmless(const ConnectionAttribute *attribute)
{
    static const char *const accounts[] = {"uid", "user", "username", NULL};
    static const char *const places[] = {"driver",   "dsn",      "filedsn", "server",  "servername",
                                         "host",     "hostname", "address", "port",    "portnumber",
                                         "tcp_port", "database", "schema",  "sslmode", NULL};
    if (g_strv_contains(accounts, attribute->keyword))
        return !strchr(attribute->value, '/');
    return g_strv_contains(places, attribute->keyword) && !strchr(attribute->value, '@');
}

char *odbc_string_without_secrets(const char *text)
{
    g_autoptr(GArray) attributes = parse(text, NULL);
    GString *out = g_string_new(NULL);
    for (guint i = 0; attributes && i < attributes->len; i++) {
        const ConnectionAttribute *attribute = &g_array_index(attributes, ConnectionAttribute, i);
        g_string_append_printf(out, "%s%.*s=%s", i > 0 ? ";" : "", (int)strcspn(attribute->written, "="),
                               attribute->written, is_harmless(attribute) ? attribute->value : "***");
    }
    return g_string_free(out, FALSE);
}

char *odbc_complete_string(const char *text, const ConnectionSpec *spec, const OdbcQuirks **quirks, GError **error)
{
    const char *password = spec->password;
    g_autoptr(GArray) attributes = parse(text, error);
    if (!attributes)
        return NULL;
    *quirks = quirks_of(attributes);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < attributes->len; i++) {
        const ConnectionAttribute *attribute = &g_array_index(attributes, ConnectionAttribute, i);
        if (!password || !(g_str_equal(attribute->keyword, "pwd") || g_str_equal(attribute->keyword, "password")))
            g_string_append_printf(out, "%s;", attribute->written);
    }
    g_autofree char *seconds =
        g_strdup_printf("%" G_GINT64_FORMAT, spec->query_timeout / G_TIME_SPAN_SECOND + TIMEOUT_MARGIN_SECONDS);
    g_autofree char *keywords = sql_fill((*quirks)->keywords, seconds);
    g_autoptr(GArray) extras = parse(keywords, NULL);
    for (guint i = 0; i < extras->len; i++)
        if (!value_of(attributes, g_array_index(extras, ConnectionAttribute, i).keyword))
            g_string_append_printf(out, "%s;", g_array_index(extras, ConnectionAttribute, i).written);
    if (password) {
        g_autoptr(GString) escaped = g_string_new(password);
        g_string_replace(escaped, "}", "}}", 0);
        secret_register(escaped->str);
        /* Not every driver knows braces, so they are used only where they are needed. */
        g_string_append_printf(out, strpbrk(password, ";{}=%+ ") ? "PWD={%s};" : "PWD=%s;", escaped->str);
    }
    return g_string_free(out, FALSE);
}
