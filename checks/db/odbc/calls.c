/* Text, diagnostics and statements, as every ODBC call needs them. */
#include "checks/db/odbc/odbc.h"

#include <string.h>

enum { STATE_LENGTH = 5, MAX_MESSAGE_LENGTH = 1024, MAX_RECORDS = 8 };

GString *odbc_encode(const OdbcSession *session, const char *text, size_t length, GError **error)
{
    if (session->quirks->narrow)
        return g_string_new_len(text, (gssize)length);
    gsize bytes = 0;
    g_autofree char *wide = g_convert(text, (gssize)length, G_BYTE_ORDER == G_LITTLE_ENDIAN ? "UTF-16LE" : "UTF-16BE",
                                      "UTF-8", NULL, &bytes, NULL);
    if (!wide) {
        error_set(error, ERROR_FAILED, "text that is not valid UTF-8 cannot be sent through this ODBC driver");
        return NULL;
    }
    return g_string_truncate(g_string_new_len(wide, (gssize)(bytes + sizeof(SQLWCHAR))), bytes);
}

/* Unlike a converter, this keeps NULs and lone surrogates, so that different texts stay different. */
void odbc_append_utf16(GString *out, const void *data, size_t bytes)
{
    const SQLWCHAR *units = data;
    for (size_t i = 0, count = bytes / sizeof *units; i < count; i++) {
        gunichar code = units[i];
        if ((code & 0xfc00) == 0xd800 && i + 1 < count && (units[i + 1] & 0xfc00) == 0xdc00)
            code = 0x10000 + ((code & 0x3ff) << 10) + (units[++i] & 0x3ffU);
        if (code < 0x80)
            g_string_append_c(out, (char)code);
        else
            g_string_append_unichar(out, code);
    }
}

char *odbc_decode(const OdbcSession *session, const void *text)
{
    if (session->quirks->narrow)
        return g_strdup(text);
    size_t count = 0;
    while (((const SQLWCHAR *)text)[count])
        count++;
    GString *out = g_string_new(NULL);
    odbc_append_utf16(out, text, count * sizeof(SQLWCHAR));
    return g_string_free(out, FALSE);
}

static bool state_is(const char *state, const char *classes)
{
    return g_regex_match_simple(classes, state, G_REGEX_RAW | G_REGEX_ANCHORED, 0);
}

bool odbc_is_dead(const OdbcSession *session)
{
    SQLULEN dead = SQL_CD_FALSE;
    SQLGetConnectAttr(session->connection, SQL_ATTR_CONNECTION_DEAD, &dead, 0, NULL);
    return dead == SQL_CD_TRUE;
}

static ErrorKind kind_of(const OdbcSession *session, const char *state, const char *message)
{
    /* psqlODBC gives every failure to connect the same state. */
    if (!session->connected)
        return state_is(state, "08|HYT|HY000") && !strstr(message, "FATAL:") ? ERROR_UNREACHABLE : ERROR_USAGE;
    if (state_is(state, "08|40|55P03|57P|70100") || odbc_is_dead(session))
        return ERROR_TRANSIENT;
    return state_is(state, "28|3D|3F|42") ? ERROR_USAGE : ERROR_FAILED;
}

/* Notices (class 01) may come before the record that says what went wrong. */
static void read_diagnostics(const OdbcSession *session, SQLSMALLINT handle_type, SQLHANDLE handle, char **state,
                             char **message)
{
    for (SQLSMALLINT record = 1; record <= MAX_RECORDS && (!*state || state_is(*state, "0[01]")); record++) {
        SQLWCHAR code[STATE_LENGTH + 1] = {0};
        SQLWCHAR text[MAX_MESSAGE_LENGTH + 1] = {0};
        SQLINTEGER native = 0;
        SQLSMALLINT length = 0;
        if (!SQL_SUCCEEDED(ODBC_CALL(session, SQLGetDiagRec, handle_type, handle, record, (void *)code, &native,
                                     (void *)text, MAX_MESSAGE_LENGTH, &length)))
            return;
        g_free(*state);
        g_free(*message);
        *state = odbc_decode(session, code);
        *message = odbc_decode(session, text);
    }
}

bool odbc_check(const OdbcSession *session, SQLRETURN code, SQLSMALLINT handle_type, SQLHANDLE handle, GError **error)
{
    if (SQL_SUCCEEDED(code) || code == SQL_NO_DATA)
        return true;
    g_autofree char *state = NULL;
    g_autofree char *message = NULL;
    read_diagnostics(session, handle_type, handle, &state, &message);
    if (!state)
        return FAIL(error, kind_of(session, "", ""), "the ODBC driver failed and gave no reason");
    message[strcspn(message, "\n")] = '\0';
    if (g_str_has_suffix(message, ";"))
        message[strlen(message) - 1] = '\0';
    /* A data exception goes on to quote the value, which must not reach an alert. */
    size_t shown = state_is(state, "22") ? strcspn(message, "'\"") : strlen(message);
    bool lacks_driver = !session->connected && state_is(state, "01|IM");
    return FAIL(error, kind_of(session, state, message), "%.*s%s (SQLSTATE %s)%s", (int)shown, message,
                message[shown] ? "(a value)" : "", state,
                lacks_driver ? "; `odbcinst -q -d` lists the drivers, and `odbcinst -q -s` the data sources" : "");
}

OdbcStatement *odbc_statement_new(Db *db, GError **error)
{
    OdbcSession *session = db->session;
    SQLHSTMT handle = SQL_NULL_HSTMT;
    if (!odbc_check(session, SQLAllocHandle(SQL_HANDLE_STMT, session->connection, &handle), SQL_HANDLE_DBC,
                    session->connection, error))
        return NULL;
    OdbcStatement statement = {db, session, handle, g_ptr_array_new_with_free_func(g_free)};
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
    return odbc_check(statement->session, code, SQL_HANDLE_STMT, statement->handle, error);
}
