/* odbc:CONNECTION-STRING, through unixODBC. */
#include "checks/db/drivers.h"
#include "checks/db/odbc/cancel.h"
#include "checks/db/odbc/connection_string.h"
#include "checks/db/odbc/diagnostics.h"
#include "checks/db/odbc/dialects.h"
#include "checks/db/odbc/encoding.h"
#include "checks/db/odbc/parameters.h"
#include "checks/db/odbc/rows.h"
#include "checks/db/odbc/types.h"
#include "checks/db/postgresql/locking.h"

#include <string.h>

enum { MAX_NAME_LENGTH = 1024 };

static const char *string_of(const char *url)
{
    return strchr(url, ':') + 1;
}

static bool check_url(const char *url, GError **error)
{
    return odbc_check_string(string_of(url), error);
}

static bool allocate_handles(OdbcSession *session)
{
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &session->environment)))
        return false;
    if (!SQL_SUCCEEDED(SQLSetEnvAttr(session->environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0)))
        return false;
    return SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, session->environment, &session->connection));
}

static bool connect_session(OdbcSession *session, const ConnectionSpec *spec, GError **error)
{
    g_autofree char *text = odbc_complete_string(string_of(spec->url), spec, &session->quirks, error);
    if (!text)
        return false;
    g_autoptr(GString) encoded = odbc_encode(session, text, strlen(text), error);
    if (!encoded)
        return false;
    if (!allocate_handles(session))
        return FAIL(error, ERROR_FAILED, "unixODBC could not start; `odbcinst -j` names the files that it reads");

    SQLULEN seconds = (SQLULEN)MAX(spec->connect_timeout / G_TIME_SPAN_SECOND, 1);
    SQLSetConnectAttr(session->connection, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)seconds, 0);
    SQLRETURN code = ODBC_CALL(session, SQLDriverConnect, session->connection, NULL, (void *)encoded->str, SQL_NTS,
                               NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
    if (code == SQL_NO_DATA)
        code = SQL_ERROR;
    session->connected = odbc_check(session, code, SQL_HANDLE_DBC, session->connection, error);
    return session->connected;
}

static bool open_session(Db *db, GError **error)
{
    OdbcSession *session = db->session = g_new0(OdbcSession, 1);
    g_mutex_init(&session->lock);
    g_cond_init(&session->changed);
    if (!connect_session(session, db->spec, error))
        return false;
    if (!odbc_choose_dialect(db, error))
        return false;
    SQLSetConnectAttr(session->connection, SQL_ATTR_ACCESS_MODE, (SQLPOINTER)SQL_MODE_READ_ONLY, 0);
    session->has_schemas = odbc_info_bits(session, SQL_SCHEMA_USAGE) != 0;
    if (session->engine == ENGINE_POSTGRESQL)
        session->cursor_name = g_strdup_printf("odsrecon%08x%08x", g_random_int(), g_random_int());
    db->buffers_rows = session->quirks->buffers_rows;
    if (db->buffers_rows)
        db->caveat = "this ODBC driver holds each whole result in memory, so a table that cannot be read in key slices "
                     "takes about its own size; a mysql:// URL streams";
    return true;
}

static void close_session(Db *db)
{
    OdbcSession *session = db->session;
    if (session->canceller)
        g_thread_join(session->canceller);
    if (session->connected)
        SQLDisconnect(session->connection);
    if (session->connection)
        SQLFreeHandle(SQL_HANDLE_DBC, session->connection);
    if (session->environment)
        SQLFreeHandle(SQL_HANDLE_ENV, session->environment);
    g_mutex_clear(&session->lock);
    g_cond_clear(&session->changed);
    g_free(session->cursor_name);
    g_free(session->own_schema);
    g_free(session);
}

static bool name_cursor(const OdbcStatement *statement, GError **error)
{
    const OdbcSession *session = statement->session;
    if (!session->cursor_name)
        return true;
    g_autoptr(GString) name = odbc_encode(session, session->cursor_name, strlen(session->cursor_name), error);
    if (!name)
        return false;
    const SQLRETURN code = ODBC_CALL(session, SQLSetCursorName, statement->handle, (void *)name->str, SQL_NTS);
    return odbc_statement_check(statement, code, error);
}

static OdbcStatement *execute(Db *db, const GString *text, const GArray *parameters, GError **error)
{
    const OdbcSession *session = db->session;
    g_autoptr(GString) encoded = odbc_encode(session, text->str, text->len, error);
    if (!encoded)
        return NULL;
    g_autoptr(OdbcStatement) statement = odbc_statement_new(db, error);
    if (!statement)
        return NULL;
    if (!name_cursor(statement, error))
        return NULL;
    if (!odbc_bind_parameters(statement, parameters, error))
        return NULL;
    if (!odbc_begin_wait(statement, error))
        return NULL;
    SQLRETURN code = ODBC_CALL(session, SQLExecDirect, statement->handle, (void *)encoded->str, SQL_NTS);
    return odbc_end_wait(statement, code, error) ? g_steal_pointer(&statement) : NULL;
}

static bool run_statement(Db *db, const DbQuery *query, GError **error)
{
    g_autoptr(OdbcStatement) statement = execute(db, query->sql->text, query->sql->parameters, error);
    if (!statement)
        return false;
    if (query->width == 0)
        return true;
    return odbc_read_rows(statement, query, error);
}

/* Turning it on commits. */
static bool set_autocommit(const OdbcSession *session, bool on, GError **error)
{
    const SQLULEN mode = on ? SQL_AUTOCOMMIT_ON : SQL_AUTOCOMMIT_OFF;
    const SQLRETURN code = SQLSetConnectAttr(session->connection, SQL_ATTR_AUTOCOMMIT, (SQLPOINTER)mode, 0);
    return odbc_check(session, code, SQL_HANDLE_DBC, session->connection, error);
}

static bool take_locks(Db *db, const Sql *select, GError **error)
{
    g_autofree char *locking = postgresql_locking_statement(select->text->str);
    g_autoptr(GString) text = g_string_new(locking);
    g_autoptr(OdbcStatement) statement = execute(db, text, select->parameters, error);
    return statement != NULL;
}

/*
 * psqlODBC runs each SELECT through DECLARE, so its locks must be taken first, in the same transaction (see
 * postgresql/locking.h). After a failure the session is closed, which ends the transaction.
 */
static bool run_query(Db *db, const DbQuery *query, GError **error)
{
    const OdbcSession *session = db->session;
    if (session->engine != ENGINE_POSTGRESQL || !g_str_has_prefix(query->sql->text->str, "SELECT "))
        return run_statement(db, query, error);
    if (!set_autocommit(session, false, error))
        return false;
    if (!take_locks(db, query->sql, error))
        return false;
    if (!run_statement(db, query, error))
        return false;
    return set_autocommit(session, true, error);
}

static DbColumn *describe_column(const OdbcStatement *statement, SQLUSMALLINT number, GError **error)
{
    const OdbcSession *session = statement->session;
    SQLWCHAR name[MAX_NAME_LENGTH + 1] = {0};
    SQLWCHAR type_name[MAX_NAME_LENGTH + 1] = {0};
    SQLSMALLINT length = 0;
    SQLSMALLINT sql_type = 0;
    SQLULEN size = 0;
    SQLSMALLINT places = 0;
    SQLSMALLINT nullable = 0;
    SQLRETURN code = ODBC_CALL(session, SQLDescribeCol, statement->handle, number, (void *)name, MAX_NAME_LENGTH,
                               &length, &sql_type, &size, &places, &nullable);
    if (SQL_SUCCEEDED(code))
        code = ODBC_CALL(session, SQLColAttribute, statement->handle, number, SQL_DESC_TYPE_NAME, type_name,
                         MAX_NAME_LENGTH, &length, NULL);
    if (!odbc_statement_check(statement, code, error))
        return NULL;
    g_autofree char *decoded_name = odbc_decode(session, name);
    g_autofree char *decoded_type = odbc_decode(session, type_name);
    /* With no row to look at, drivers guess the bounds of an expression, so they are ignored. */
    bool is_decimal = sql_type == SQL_NUMERIC || sql_type == SQL_DECIMAL;
    const OdbcColumn described = {.name = decoded_name,
                                  .type_name = decoded_type,
                                  .sql_type = sql_type,
                                  .places = is_decimal ? UNBOUNDED : places};
    return odbc_column_new(session, &described);
}

static bool describe_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    g_autoptr(GString) empty = g_string_new(NULL);
    g_string_printf(empty, "SELECT * FROM (%s\n) q WHERE 1 = 0", select);
    g_autoptr(OdbcStatement) statement = execute(db, empty, NULL, error);
    SQLSMALLINT count = 0;
    if (!statement)
        return false;
    if (!odbc_statement_check(statement, SQLNumResultCols(statement->handle, &count), error))
        return false;
    for (int number = 1; number <= count; number++) {
        DbColumn *column = describe_column(statement, (SQLUSMALLINT)number, error);
        if (!column)
            return false;
        g_ptr_array_add(columns, column);
    }
    return true;
}

const Driver driver_odbc = {
    .schemes = (const char *const[]){"odbc", NULL},
    .check_url = check_url,
    .open = open_session,
    .query = run_query,
    .describe_query = describe_query,
    .wake = odbc_wake,
    .close = close_session,
};
