/*
 * unixODBC's wide characters have two bytes, but a driver that was built for iODBC has four, and unixODBC hands its
 * buffers through unchanged. Such a driver would misread even the connection string. So an unknown driver is first
 * called through its narrow functions, and its wide characters are measured. One with four bytes stays on those
 * functions; any other logs in again through the wide ones, which do not depend on a locale.
 */
#include "checks/db/odbc/connect.h"

#include "checks/db/odbc/diagnostics.h"
#include "checks/db/odbc/encoding.h"
#include "checks/db/odbc/manager.h"
#include "checks/db/odbc/psqlodbc.h"
#include "checks/db/odbc/statement.h"
#include "checks/db/sqlite/time_functions.h"

#include <string.h>

enum { MAX_TYPE_NAME = 128 };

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
    {"spark", ENGINE_SPARK},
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
    SQLSetConnectAttr(session->connection, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)session->login_seconds, 0);
    SQLRETURN code = ODBC_CALL(session, SQLDriverConnect, session->connection, NULL, (void *)encoded->str, SQL_NTS,
                               NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
    if (code == SQL_NO_DATA)
        code = SQL_ERROR;
    session->connected = odbc_check(session, code, SQL_HANDLE_DBC, session->connection, error);
    return session->connected;
}

/* Reads the name of the engine's first type, which is ASCII. In UTF-16 its second unit is a letter, and not zero. */
static bool has_four_byte_characters(OdbcSession *session)
{
    g_autoptr(OdbcStatement) statement = odbc_statement_new(session, NULL);
    if (!statement)
        return false;
    if (!SQL_SUCCEEDED(SQLGetTypeInfo(statement->handle, SQL_ALL_TYPES)))
        return false;
    if (!SQL_SUCCEEDED(SQLFetch(statement->handle)))
        return false;
    gunichar name[MAX_TYPE_NAME] = {0};
    SQLLEN length = 0;
    if (!SQL_SUCCEEDED(SQLGetData(statement->handle, 1, SQL_C_WCHAR, name, sizeof name, &length)))
        return false;
    return name[0] > 0 && name[0] < 0x80;
}

/* unixODBC may convert a narrow string by the locale, so only ASCII is sure to arrive that way. */
static bool log_in_to_unknown_driver(OdbcSession *session, GError **error)
{
    session->narrow = g_str_is_ascii(session->connection_string);
    if (!log_in(session, error))
        return false;
    if (has_four_byte_characters(session)) {
        session->wide_size = sizeof(gunichar);
        session->narrow = true;
        return true;
    }
    if (!session->narrow)
        return true;
    odbc_disconnect(session);
    session->narrow = false;
    return log_in(session, error);
}

bool odbc_connect(OdbcSession *session, GError **error)
{
    odbc_manager_init();
    time_functions_register();
    if (!allocate_handles(session))
        return FAIL(error, ERROR_FAILED, "unixODBC could not start; `odbcinst -j` names the files that it reads");
    if (!(session->quirks->unknown ? log_in_to_unknown_driver : log_in)(session, error))
        return false;
    SQLGetInfo(session->connection, SQL_IDENTIFIER_CASE, &session->name_case, sizeof session->name_case, NULL);
    SQLGetInfo(session->connection, SQL_MAX_COLUMN_NAME_LEN, &session->longest_name, sizeof session->longest_name,
               NULL);
    g_autofree char *quote = odbc_info_text(session, SQL_IDENTIFIER_QUOTE_CHAR);
    session->quote = *g_strstrip(quote);
    session->engine = find_engine(session);
    g_autofree char *version = odbc_info_text(session, SQL_DBMS_VER);
    session->version = g_ascii_strtoll(version, NULL, 10);
    session->has_schemas = odbc_info_bits(session, SQL_SCHEMA_USAGE) != 0;
    session->has_modulo = (odbc_info_bits(session, SQL_NUMERIC_FUNCTIONS) & SQL_FN_NUM_MOD) != 0;
    SQLSetConnectAttr(session->connection, SQL_ATTR_ACCESS_MODE, (SQLPOINTER)SQL_MODE_READ_ONLY, 0);
    if (session->engine != ENGINE_POSTGRESQL)
        return true;
    return psqlodbc_prepare(session, error);
}
