/*
 * trino://user@host:port/catalog/schema. Trino has no server-side sessions, so a session here is a ClusterClient, which
 * sends the user, catalog and settings as headers of every request.
 */
#include "checks/db/cluster/session_settings.h"
#include "checks/db/drivers.h"
#include "checks/db/identity.h"
#include "checks/db/server.h"
#include "checks/db/trino/dialect.h"
#include "checks/db/trino/protocol.h"
#include "checks/db/trino/rows.h"
#include "checks/db/trino/settings.h"
#include "common/json_util.h"

#include <string.h>

enum { PLAIN_PORT = 8080, TLS_PORT = 443, OLDEST_VERSION = 351 };

static const char *const options[] = {"sslmode", "session", NULL};

static bool add_login(ClusterClient *client, const char *user, const char *password, const char *token, GError **error)
{
    if (!user && !token)
        return FAIL(error, ERROR_USAGE, "the URL names no user; write trino://user@host:port/catalog/schema");
    if (user && !cluster_client_add_header(client, "X-Trino-User", user, error))
        return false;
    if (token)
        return cluster_client_authorize(client, "Bearer", token, error);
    if (password)
        cluster_client_set_login(client, user, password);
    return true;
}

static bool add_session_headers(ClusterClient *client, const char *catalog, const char *schema, GTimeZone *zone,
                                GError **error)
{
    const struct {
        const char *name;
        const char *value; /* NULL leaves the header out */
    } headers[] = {
        {"X-Trino-Catalog", catalog},
        {"X-Trino-Schema", schema && *schema ? schema : NULL},
        {"X-Trino-Source", "odsrecon"},
        {"X-Trino-Time-Zone", g_time_zone_get_identifier(zone)},
        {"X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME"}, /* or else timestamps are rounded to milliseconds */
        {"Content-Type", "text/plain; charset=utf-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (headers[i].value && !cluster_client_add_header(client, headers[i].name, headers[i].value, error))
            return false;
    return true;
}

/* The catalog, and the schema or NULL. */
static char **split_catalog_path(const Url *url, GError **error)
{
    g_autofree char *path = g_ascii_strdown(url->path, -1);
    if (*path && *path != '/')
        return g_strsplit(path, "/", 2);
    error_set(error, ERROR_USAGE, "the URL names no catalog; write trino://user@host:port/catalog/schema");
    return NULL;
}

static bool check_url(const char *text, GError **error)
{
    g_autoptr(Url) url = url_parse(text, options, error);
    if (!url)
        return false;
    g_autoptr(GHashTable) settings = url_session_settings(url, error);
    if (!settings)
        return false;
    g_auto(GStrv) path_parts = split_catalog_path(url, error);
    if (!path_parts)
        return false;
    return cluster_check_url(url, error);
}

/* Until version 351 Trino was Presto, whose headers have other names. Such a server only says that it misses a user. */
static char *version_if_too_old(ClusterClient *client)
{
    ClusterReply reply;
    g_autoptr(GError) ignored = NULL;
    if (!cluster_client_request(client, "GET", "/v1/info", NULL, &reply, &ignored))
        return NULL;
    g_autoptr(json_t) info = json_loadb(reply.body->str, reply.body->len, 0, NULL);
    const char *version = json_text_member(json_object_get(info, "nodeVersion"), "version");
    return version && g_ascii_isdigit(*version) && g_ascii_strtoll(version, NULL, 10) < OLDEST_VERSION
               ? g_strdup(version)
               : NULL;
}

static bool open_session(Db *db, GError **error)
{
    if (!driver_choose_dialect(db, &dialect_trino, NULL, error))
        return false;
    g_autoptr(Url) url = url_parse(db->spec->url, options, error);
    if (!url)
        return false;
    g_autoptr(GHashTable) settings = url_session_settings(url, error);
    if (!settings)
        return false;
    g_auto(GStrv) path_parts = split_catalog_path(url, error);
    if (!path_parts)
        return false;
    const char *password = db->spec->password ? db->spec->password : url->password;
    ClusterClient *client = db->session =
        cluster_client_new(db, url, PLAIN_PORT, TLS_PORT, password || db->spec->token);
    if (!add_login(client, url->user, password, db->spec->token, error))
        return false;
    if (!add_session_headers(client, path_parts[0], path_parts[1], db->spec->timezone, error))
        return false;
    GError *failure = NULL;
    if (trino_apply_settings(db, path_parts[0], settings, &failure))
        return true;
    g_autofree char *old = error_is_refusal(failure) ? version_if_too_old(client) : NULL;
    if (!old) {
        g_propagate_error(error, failure);
        return false;
    }
    g_error_free(failure);
    return FAIL(error, ERROR_USAGE, "the server is Presto %s, but trino: needs Trino %d or later; use odbc: for it",
                old, OLDEST_VERSION);
}

static bool deliver_rows(void *query, const json_t *page, GError **error)
{
    return trino_deliver_rows(query, page, error);
}

static bool run_query(Db *db, const DbQuery *query, GError **error)
{
    cluster_client_start_statement(db->session);
    return trino_run(db->session, query->sql->text, deliver_rows, (void *)query, error);
}

static bool collect_columns(void *context, const json_t *page, GError **error)
{
    GPtrArray *columns = context;
    const json_t *described = json_object_get(page, "columns");
    for (size_t i = columns->len; i < json_array_size(described); i++) {
        const char *name = json_text_member(json_array_get(described, i), "name");
        const char *type = json_text_member(json_array_get(described, i), "type");
        if (!name || !type)
            return FAIL(error, ERROR_FAILED, "Trino described a column without its name or type");
        DbColumn *column = cluster_column_new(name, type, trino_types, error);
        if (!column)
            return false;
        g_ptr_array_add(columns, column);
    }
    return true;
}

static bool describe_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    g_autoptr(GString) statement = g_string_new(NULL);
    g_string_printf(statement, "SELECT * FROM (%s\n) described LIMIT 0", select);
    g_autoptr(GPtrArray) found = db_columns_new();
    cluster_client_start_statement(db->session);
    if (!trino_run(db->session, statement, collect_columns, found, error))
        return false;
    g_ptr_array_extend_and_steal(columns, g_steal_pointer(&found));
    return true;
}

static void close_session(Db *db)
{
    cluster_client_free(db->session);
}

static char *server_address(const char *url)
{
    return db_server_address_of_url(url, PLAIN_PORT);
}

static bool identify(Db *db, DbIdentity *identity, GError **error)
{
    static const IdentityQuestion questions[] = {
        {.fact = IDENTITY_VERSION, .expression = "version()"},
        {.fact = IDENTITY_DATABASE, .expression = "current_catalog"},
        {.fact = IDENTITY_SCHEMA, .expression = "current_schema"},
        {.fact = IDENTITY_ACCOUNT, .expression = "current_user"},
        {0},
    };
    identity_set(identity, IDENTITY_ENGINE, "Trino");
    cluster_client_get_address(db->session, identity);
    return identity_ask(db, identity, questions, error);
}

const Driver driver_trino = {
    .schemes = (const char *const[]){"trino", NULL},
    .check_url = check_url,
    .server_address = server_address,
    .open = open_session,
    .query = run_query,
    .describe_query = describe_query,
    .identify = identify,
    .close = close_session,
};
