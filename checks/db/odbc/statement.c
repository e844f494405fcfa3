#include "checks/db/odbc/statement.h"

#include "checks/db/mysql/error_codes.h"
#include "checks/db/odbc/diagnostics.h"

OdbcStatement *odbc_statement_new(Db *db, GError **error)
{
    OdbcSession *session = db->session;
    SQLHSTMT handle = SQL_NULL_HSTMT;
    if (!odbc_check(session, SQLAllocHandle(SQL_HANDLE_STMT, session->connection, &handle), SQL_HANDLE_DBC,
                    session->connection, error))
        return NULL;
    OdbcStatement statement = {
        .db = db, .session = session, .handle = handle, .buffers = g_ptr_array_new_with_free_func(g_free)};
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
    const OdbcSession *session = statement->session;
    if (odbc_check(session, code, SQL_HANDLE_STMT, statement->handle, error))
        return true;
    if (session->engine == ENGINE_MYSQL)
        statement->db->access_denied = mysql_is_access_denied((unsigned)odbc_native_error(session, statement->handle));
    return false;
}
