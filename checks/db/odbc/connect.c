#include "checks/db/odbc/connect.h"

#include "checks/db/odbc/diagnostics.h"
#include "checks/db/odbc/encoding.h"
#include "checks/db/odbc/psqlodbc.h"

#include <string.h>

static const struct {
    const char *word;
    OdbcEngine engine;
} products[] = {
    {"postgresql", ENGINE_POSTGRESQL},
    {"mysql", ENGINE_MYSQL},
    {"mariadb", ENGINE_MYSQL},
    {"sqlite", ENGINE_SQLITE},
    {"oracle", ENGINE_ORACLE},
    {"dm database", ENGINE_DAMENG},
    {"dameng", ENGINE_DAMENG},
    {"microsoft sql server", ENGINE_SQL_SERVER},
    {"hive", ENGINE_HIVE},
    {"spark", ENGINE_HIVE},
    {"impala", ENGINE_HIVE},
};

static OdbcEngine find_engine(const OdbcSession *session)
{
    g_autofree char *product = odbc_info_text(session, SQL_DBMS_NAME);
    g_autofree char *lower = g_ascii_strdown(product, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(products); i++)
        if (strstr(lower, products[i].word))
            return products[i].engine;
    return ENGINE_UNKNOWN;
}

static bool allocate_handles(OdbcSession *session)
{
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &session->environment)))
        return false;
    if (!SQL_SUCCEEDED(SQLSetEnvAttr(session->environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0)))
        return false;
    return SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, session->environment, &session->connection));
}

static bool log_in(OdbcSession *session, GError **error)
{
    const char *text = session->connection_string;
    g_autoptr(GString) encoded = odbc_encode(session, text, strlen(text), error);
    if (!encoded)
        return false;
    if (!allocate_handles(session))
        return FAIL(error, ERROR_FAILED, "unixODBC could not start; `odbcinst -j` names the files that it reads");

    SQLSetConnectAttr(session->connection, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)session->login_seconds, 0);
    SQLRETURN code = ODBC_CALL(session, SQLDriverConnect, session->connection, NULL, (void *)encoded->str, SQL_NTS,
                               NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
    if (code == SQL_NO_DATA)
        code = SQL_ERROR;
    session->connected = odbc_check(session, code, SQL_HANDLE_DBC, session->connection, error);
    return session->connected;
}

bool odbc_connect(OdbcSession *session, GError **error)
{
    if (!log_in(session, error))
        return false;
    g_autofree char *quote = odbc_info_text(session, SQL_IDENTIFIER_QUOTE_CHAR);
    session->quote = *g_strstrip(quote);
    session->engine = find_engine(session);
    session->has_schemas = odbc_info_bits(session, SQL_SCHEMA_USAGE) != 0;
    session->has_modulo = (odbc_info_bits(session, SQL_NUMERIC_FUNCTIONS) & SQL_FN_NUM_MOD) != 0;
    SQLSetConnectAttr(session->connection, SQL_ATTR_ACCESS_MODE, (SQLPOINTER)SQL_MODE_READ_ONLY, 0);
    if (session->engine != ENGINE_POSTGRESQL)
        return true;
    return psqlodbc_prepare(session, error);
}
