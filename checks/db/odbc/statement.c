#include "checks/db/odbc/statement.h"

#include "checks/db/mysql/error_codes.h"
#include "checks/db/odbc/diagnostics.h"
#include "checks/db/odbc/encoding.h"
#include "checks/db/odbc/parameters.h"

#include <string.h>

OdbcStatement *odbc_statement_new(OdbcSession *session, GError **error)
{
    SQLHSTMT handle = SQL_NULL_HSTMT;
    if (!odbc_check(session, SQLAllocHandle(SQL_HANDLE_STMT, session->connection, &handle), SQL_HANDLE_DBC,
                    session->connection, error))
        return NULL;
    OdbcStatement statement = {.session = session, .handle = handle, .buffers = g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&statement, sizeof statement);
}

void odbc_statement_free(OdbcStatement *statement)
{
    if (!statement)
        return;
    SQLFreeHandle(SQL_HANDLE_STMT, statement->handle);
    g_ptr_array_unref(statement->buffers);
    g_free(statement);
}

void *odbc_statement_buffer(OdbcStatement *statement, size_t bytes)
{
    void *buffer = g_malloc0(bytes);
    g_ptr_array_add(statement->buffers, buffer);
    return buffer;
}

bool odbc_statement_check(const OdbcStatement *statement, SQLRETURN code, GError **error)
{
    OdbcSession *session = statement->session;
    if (odbc_check(session, code, SQL_HANDLE_STMT, statement->handle, error))
        return true;
    if (session->engine == ENGINE_MYSQL)
        session->access_denied = mysql_is_access_denied((unsigned)odbc_native_error(session, statement->handle));
    return false;
}

static void set_waiting(OdbcSession *session, SQLHSTMT handle)
{
    g_mutex_lock(&session->lock);
    session->waiting = handle;
    g_cond_signal(&session->changed);
    g_mutex_unlock(&session->lock);
}

bool odbc_begin_wait(OdbcStatement *statement, GError **error)
{
    set_waiting(statement->session, statement->handle);
    if (statement->session->stopping)
        return odbc_end_wait(statement, SQL_ERROR, error);
    return true;
}

/* A cancelled call may look as if it had simply run out of rows. */
bool odbc_end_wait(OdbcStatement *statement, SQLRETURN code, GError **error)
{
    set_waiting(statement->session, SQL_NULL_HSTMT);
    if (statement->session->stopping)
        return FAIL(error, ERROR_INTERRUPTED, "stopped");
    return odbc_statement_check(statement, code, error);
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

/* Under ReadOnly=1, psqlODBC refuses SET, ROLLBACK and EXPLAIN by their first word. A comment has none. */
static GString *encode_statement(const OdbcSession *session, const GString *text, GError **error)
{
    g_autoptr(GString) sent = g_string_new_len(text->str, (gssize)text->len);
    if (session->engine == ENGINE_POSTGRESQL && !g_str_has_prefix(text->str, "SELECT ") && *text->str != '/')
        g_string_prepend(sent, "/* odsrecon */ ");
    return odbc_encode(session, sent->str, sent->len, error);
}

OdbcStatement *odbc_execute(OdbcSession *session, const GString *text, const GArray *parameters, GError **error)
{
    g_autoptr(GString) encoded = encode_statement(session, text, error);
    if (!encoded)
        return NULL;
    g_autoptr(OdbcStatement) statement = odbc_statement_new(session, error);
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

bool odbc_run(OdbcSession *session, const char *text, GError **error)
{
    g_autoptr(GString) whole = g_string_new(text);
    g_autoptr(OdbcStatement) statement = odbc_execute(session, whole, NULL, error);
    return statement != NULL;
}
