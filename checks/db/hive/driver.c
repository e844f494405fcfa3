/*
 * hive://user@host:port/database: HiveServer2's Thrift service, which Spark and Kyuubi also offer.
 *
 * OpenSession returns a session handle. Each statement is then an operation: ExecuteStatement starts it,
 * GetOperationStatus is polled until it has finished, FetchResults reads batches until one is empty, and CloseOperation
 * frees it. After a failure CancelOperation comes first. Handles are opaque, and go back as the bytes that came.
 *
 * Field numbers are those of TCLIService.thrift, the protocol's public definition.
 */
#include "checks/db/cluster/session_settings.h"
#include "checks/db/drivers.h"
#include "checks/db/hive/dialect.h"
#include "checks/db/hive/nested.h"
#include "checks/db/hive/results.h"
#include "checks/db/hive/session.h"
#include "checks/db/identity.h"
#include "checks/db/server.h"

#include <string.h>

/* The first version with results in columns; later ones add nothing that we use. */
enum { PROTOCOL_V6 = 5 };
enum { OPEN_PROTOCOL = 1, OPEN_USER = 2, OPENED_PROTOCOL = 2, OPENED_HANDLE = 3 };
enum { REQUEST_HANDLE = 1, STARTED_HANDLE = 2 };
enum { INFO_TYPE = 2, INFO_DBMS_NAME = 17, INFO_DBMS_VERSION = 18, INFO_VALUE = 2, INFO_TEXT = 1 };
enum { EXECUTE_STATEMENT = 2, EXECUTE_SETTINGS = 3, EXECUTE_ASYNCHRONOUSLY = 4 };
enum { FETCH_ORIENTATION = 2, FETCH_NEXT = 0, FETCH_MAX_ROWS = 3 };

enum { FIRST_BATCH_ROWS = 16, MAX_BATCH_ROWS = 50000, BATCH_GROWTH = 8, BATCH_BYTES = 2 << 20 };
enum { FIRST_PAUSE_MILLISECONDS = 5, LONGEST_PAUSE_MILLISECONDS = 500 };

static const char *const options[] = {"transport", "http_path", "sslmode", "session", "timestamps",
                                      "auth",      "principal", "qop",     NULL};

static GString *request_new(const GString *handle)
{
    GString *fields = g_string_new(NULL);
    thrift_put_struct(fields, REQUEST_HANDLE, handle);
    return fields;
}

static GString *copy_handle(Thrift handle, GError **error)
{
    if (handle.type == THRIFT_STRUCT)
        return g_string_new_len((const char *)handle.data, (gssize)handle.length);
    error_set(error, ERROR_FAILED, "the server's reply has no handle");
    return NULL;
}

static bool call_with_handle(HiveSession *session, const char *call, const GString *handle, Thrift *reply,
                             GError **error)
{
    g_autoptr(GString) fields = request_new(handle);
    return hive_call(&session->transport, call, fields, reply, error);
}

/* For calls that cancel or close. A failure is only logged, since it changes no result. */
static bool call_for_cleanup(HiveSession *session, const char *call, const GString *handle)
{
    Thrift reply;
    g_autoptr(GError) failure = NULL;
    cluster_client_start_cleanup(session->transport.client);
    if (!call_with_handle(session, call, handle, &reply, &failure))
        g_info("%s failed: %s", call, failure->message);
    return !failure;
}

static bool await_result(HiveSession *session, const GString *operation, GError **error)
{
    for (GTimeSpan pause = FIRST_PAUSE_MILLISECONDS;; pause = MIN(pause * 2, LONGEST_PAUSE_MILLISECONDS)) {
        Thrift reply;
        bool finished = false;
        if (!call_with_handle(session, "GetOperationStatus", operation, &reply, error))
            return false;
        if (!hive_check_progress(reply, &finished, error))
            return false;
        if (finished)
            return true;
        if (!cluster_client_pause(session->transport.client, pause * G_TIME_SPAN_MILLISECOND, error))
            return false;
    }
}

/* Servers always leave hasMoreRows false, so only an empty batch marks the end. Batches grow towards BATCH_BYTES. */
static bool fetch_rows(HiveSession *session, const GString *operation, const void *context, GError **error)
{
    const DbQuery *query = context;
    for (size_t wanted = FIRST_BATCH_ROWS; query->width > 0;) {
        g_autoptr(GString) fields = request_new(operation);
        thrift_put_integer(fields, FETCH_ORIENTATION, THRIFT_I32, FETCH_NEXT);
        thrift_put_integer(fields, FETCH_MAX_ROWS, THRIFT_I64, (int64_t)wanted);
        Thrift reply;
        size_t count = 0;
        if (!hive_call(&session->transport, "FetchResults", fields, &reply, error))
            return false;
        if (!hive_deliver_rows(reply, query, &count, error))
            return false;
        if (count == 0)
            break;
        wanted = CLAMP(count * BATCH_BYTES / reply.length, 1, MIN(wanted * BATCH_GROWTH, MAX_BATCH_ROWS));
    }
    return true;
}

static bool fetch_columns(HiveSession *session, const GString *operation, const void *columns, GError **error)
{
    Thrift reply;
    if (!call_with_handle(session, "GetResultSetMetadata", operation, &reply, error))
        return false;
    return hive_read_columns(reply, (GPtrArray *)columns, error);
}

typedef bool (*ResultReader)(HiveSession *session, const GString *operation, const void *context, GError **error);

static GString *statement_request(const HiveSession *session, const GString *statement)
{
    GString *fields = request_new(session->handle);
    thrift_put_string(fields, EXECUTE_STATEMENT, statement->str, statement->len);
    thrift_put_integer(fields, EXECUTE_ASYNCHRONOUSLY, THRIFT_BOOL, true);
    return fields;
}

static bool run_statement(HiveSession *session, GString *fields, ResultReader read_result, const void *context,
                          GError **error)
{
    Thrift reply;
    cluster_client_start_statement(session->transport.client);
    if (!hive_call(&session->transport, "ExecuteStatement", fields, &reply, error))
        return false;
    g_autoptr(GString) operation = copy_handle(thrift_field(reply, STARTED_HANDLE), error);
    if (!operation)
        return false;
    bool ok = await_result(session, operation, error);
    if (ok)
        ok = read_result(session, operation, context, error);
    if (!ok && !call_for_cleanup(session, "CancelOperation", operation))
        return false;
    call_for_cleanup(session, "CloseOperation", operation);
    return ok;
}

static bool run_query(Db *db, const DbQuery *query, GError **error)
{
    g_autoptr(JsonRows) json = db->dialect == &dialect_hive ? json_rows_new(query) : NULL;
    g_autoptr(GString) fields = statement_request(db->session, query->sql->text);
    /* The optimizer of Hive 3 takes it that no struct IS NULL (HIVE-21778). Some SQL needs it, so it stays on
     * elsewhere. */
    if (json && hive_query_tests_a_struct(query))
        thrift_put_map_of_one(fields, EXECUTE_SETTINGS, "hive.cbo.enable", "false");
    return run_statement(db->session, fields, fetch_rows, json ? json_rows_query(json) : query, error);
}

static bool describe_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    g_autoptr(GString) statement = g_string_new(NULL);
    g_string_printf(statement, "SELECT * FROM (%s\n) described LIMIT 0", select);
    g_autoptr(GString) fields = statement_request(db->session, statement);
    return run_statement(db->session, fields, fetch_columns, columns, error);
}

static bool start_session(HiveSession *session, GError **error)
{
    g_autoptr(GString) fields = g_string_new(NULL);
    thrift_put_integer(fields, OPEN_PROTOCOL, THRIFT_I32, PROTOCOL_V6);
    const char *user = session->transport.login.user;
    if (user)
        thrift_put_string(fields, OPEN_USER, user, strlen(user));
    Thrift reply;
    if (!hive_call(&session->transport, "OpenSession", fields, &reply, error))
        return false;
    session->handle = copy_handle(thrift_field(reply, OPENED_HANDLE), error);
    if (!session->handle)
        return false;
    if (thrift_integer(thrift_field(reply, OPENED_PROTOCOL), 0) < PROTOCOL_V6)
        return FAIL(error, ERROR_USAGE, "the server is older than Hive 0.13; use an odbc: connection");
    return true;
}

static char *fetch_info(HiveSession *session, int32_t item, GError **error)
{
    g_autoptr(GString) fields = request_new(session->handle);
    thrift_put_integer(fields, INFO_TYPE, THRIFT_I32, item);
    Thrift reply;
    if (!hive_call(&session->transport, "GetInfo", fields, &reply, error))
        return NULL;
    return thrift_text(thrift_field(thrift_field(reply, INFO_VALUE), INFO_TEXT));
}

static bool choose_dialect(Db *db, GError **error)
{
    HiveSession *session = db->session;
    if (db->spec->dialect) {
        db->dialect = g_ascii_strcasecmp(db->spec->dialect, dialect_spark.name) == 0 ? &dialect_spark : &dialect_hive;
        if (g_ascii_strcasecmp(db->spec->dialect, db->dialect->name) != 0)
            return FAIL(error, ERROR_USAGE, "a hive: connection's dialect is spark or hive, not '%s'",
                        db->spec->dialect);
        return true;
    }
    g_autofree char *product = fetch_info(session, INFO_DBMS_NAME, error);
    if (!product)
        return false;
    db->dialect = strstr(product, "Spark") || strstr(product, "Kyuubi") ? &dialect_spark : &dialect_hive;
    return true;
}

/* Leaves the session ready to connect. */
static bool read_url(Db *db, GError **error)
{
    HiveSession *session = db->session = g_new0(HiveSession, 1);
    g_autoptr(Url) url = url_parse(db->spec->url, options, error);
    if (!url)
        return false;
    session->settings = url_session_settings(url, error);
    if (!session->settings)
        return false;
    const char *timestamps = url_option(url, "timestamps");
    session->zoneless = g_strcmp0(timestamps, "zoneless") == 0;
    if (timestamps && !session->zoneless && !g_str_equal(timestamps, "instant"))
        return FAIL(error, ERROR_USAGE, "the URL's option timestamps is '%s'; write instant or zoneless", timestamps);
    if (strchr(url->path, ';'))
        return FAIL(error, ERROR_USAGE,
                    "options follow a ? and are joined by &, as in /dw?transport=http&sslmode=require");
    session->database = g_strdup(*url->path ? url->path : "default");
    if (!cluster_check_url(url, error))
        return false;
    return hive_transport_init(&session->transport, db, url, error);
}

static bool open_session(Db *db, GError **error)
{
    if (!read_url(db, error))
        return false;
    if (!start_session(db->session, error))
        return false;
    return choose_dialect(db, error);
}

/* Closing the session also cancels a statement whose handle never reached us. */
static void close_session(Db *db)
{
    HiveSession *session = db->session;
    if (session->handle) {
        call_for_cleanup(session, "CloseSession", session->handle);
        g_string_free(session->handle, TRUE);
    }
    hive_transport_clear(&session->transport);
    g_clear_pointer(&session->settings, g_hash_table_unref);
    g_free(session->database);
    g_free(session);
}

static bool check_url(const char *url, GError **error)
{
    Db unconnected = {.spec = &(ConnectionSpec){.url = url}};
    bool valid = read_url(&unconnected, error);
    close_session(&unconnected);
    return valid;
}

static char *server_address(const char *url)
{
    return db_server_address_of_url(url, HIVE_BINARY_PORT);
}

static bool read_product(Db *db, void *identity, GError **error)
{
    HiveSession *session = db->session;
    cluster_client_start_statement(session->transport.client);
    g_autofree char *product = fetch_info(session, INFO_DBMS_NAME, error);
    identity_set(identity, IDENTITY_ENGINE, product);
    g_autofree char *version = product ? fetch_info(session, INFO_DBMS_VERSION, error) : NULL;
    identity_set(identity, IDENTITY_VERSION, version);
    return version != NULL;
}

/* Spark before 3.2 has no current_user(), and the name that logged in then stands. */
static bool identify(Db *db, DbIdentity *identity, GError **error)
{
    static const IdentityQuestion account[] = {{.fact = IDENTITY_ACCOUNT, .expression = "current_user()"}, {0}};
    const HiveSession *session = db->session;
    cluster_client_get_address(session->transport.client, identity);
    identity_set(identity, IDENTITY_DATABASE, session->database);
    identity_set(identity, IDENTITY_ACCOUNT, session->transport.login.user);
    if (!db_watched(db, read_product, identity, error))
        return false;
    return identity_ask(db, identity, account, error);
}

const Driver driver_hive = {
    .schemes = (const char *const[]){"hive", NULL},
    .check_url = check_url,
    .server_address = server_address,
    .open = open_session,
    .query = run_query,
    .describe_query = describe_query,
    .identify = identify,
    .close = close_session,
};
