#include "checks/db/odbc/diagnostics.h"

#include "checks/db/odbc/encoding.h"
#include "checks/db/server_message.h"

#include <string.h>

enum { STATE_LENGTH = 5, MAX_MESSAGE_LENGTH = 1024, MAX_RECORDS = 8 };

static bool state_is(const char *state, const char *classes)
{
    return g_regex_match_simple(classes, state, G_REGEX_RAW | G_REGEX_ANCHORED, 0);
}

static ErrorKind kind_of(const OdbcSession *session, const char *state, const char *message)
{
    /* psqlODBC gives every failure to connect the same SQLSTATE. Only "FATAL:" shows that a server refused it. */
    if (!session->connected)
        return state_is(state, "08|HYT|HY000") && !strstr(message, "FATAL:") ? ERROR_UNREACHABLE : ERROR_USAGE;
    if (state_is(state, "08|40|55P03|57P|70100") || odbc_is_dead(session))
        return ERROR_TRANSIENT;
    return state_is(state, "28|3D|3F|42") ? ERROR_USAGE : ERROR_FAILED;
}

/* Skips the notices (class 01) that may come before the record of the error. Returns the engine's own error number. */
static SQLINTEGER read_diagnostics(const OdbcSession *session, SQLSMALLINT handle_type, SQLHANDLE handle, char **state,
                                   char **message)
{
    SQLINTEGER native = 0;
    for (SQLSMALLINT record = 1; record <= MAX_RECORDS && (!*state || state_is(*state, "0[01]")); record++) {
        SQLWCHAR code[STATE_LENGTH + 1] = {0};
        SQLWCHAR text[MAX_MESSAGE_LENGTH + 1] = {0};
        SQLSMALLINT length = 0;
        if (!SQL_SUCCEEDED(ODBC_CALL(session, SQLGetDiagRec, handle_type, handle, record, (void *)code, &native,
                                     (void *)text, MAX_MESSAGE_LENGTH, &length)))
            break;
        g_free(*state);
        g_free(*message);
        *state = odbc_decode(session, code);
        *message = odbc_decode(session, text);
    }
    return native;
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
    const size_t shown = server_message_shown_length(state, message, "'\"");
    bool lacks_driver = !session->connected && state_is(state, "01|IM");
    return FAIL(error, kind_of(session, state, message), "%.*s%s (SQLSTATE %s)%s", (int)shown, message,
                message[shown] ? "(a value)" : "", state,
                lacks_driver ? "; `odbcinst -q -d` lists the drivers, and `odbcinst -q -s` the data sources" : "");
}

SQLINTEGER odbc_native_error(const OdbcSession *session, SQLHSTMT handle)
{
    g_autofree char *state = NULL;
    g_autofree char *message = NULL;
    return read_diagnostics(session, SQL_HANDLE_STMT, handle, &state, &message);
}
