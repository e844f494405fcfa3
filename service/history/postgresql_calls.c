#include "service/history/postgresql_calls.h"

#include "common/interrupt.h"
#include "service/history/backend.h"

#include <poll.h>
#include <string.h>

enum { POLL_MS = 100, INTERRUPTED_WAIT_SECONDS = 2 };

static bool fail(const PGconn *connection, const PGresult *result, ErrorKind kind, GError **error)
{
    const char *primary = result ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : NULL;
    const char *message = primary ? primary : PQerrorMessage(connection);
    return FAIL(error, kind, "%.*s", (int)strcspn(message, "\n"), message);
}

/* The classes of SQLSTATE for a bad value, a constraint, a view's check, a size limit, and a trigger's exception. */
static bool refuses_a_value(const PGresult *result)
{
    static const char *const classes[] = {"22", "23", "44", "54", "P0"};
    const char *state = result ? PQresultErrorField(result, PG_DIAG_SQLSTATE) : NULL;
    for (size_t i = 0; state && i < G_N_ELEMENTS(classes); i++)
        if (g_str_has_prefix(state, classes[i]))
            return true;
    return false;
}

static bool lacks_privilege(const PGresult *result)
{
    return result && g_strcmp0(PQresultErrorField(result, PG_DIAG_SQLSTATE), "42501") == 0;
}

static bool fail_for_privilege(const PGconn *connection, const PGresult *result, GError **error)
{
    return FAIL(error, ERROR_FAILED,
                "%s. Only the history's owner can upgrade it, and an upgrade adds tables that earlier grants do not "
                "cover. To read all of it: GRANT SELECT ON ALL TABLES IN SCHEMA public TO \"%s\", with the history's "
                "schema for public. To write too, GRANT ALL on its tables and sequences. To withhold row values, see "
                "docs/history.md",
                PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY), PQuser(connection));
}

bool history_pg_fail(const PGconn *connection, const PGresult *result, GError **error)
{
    if (lacks_privilege(result))
        return fail_for_privilege(connection, result, error);
    const ErrorKind kind = PQstatus(connection) != CONNECTION_OK ? ERROR_TRANSIENT
                           : refuses_a_value(result)             ? ERROR_USAGE
                                                                 : ERROR_FAILED;
    return fail(connection, result, kind, error);
}

bool history_pg_fail_lost(const PGconn *connection, GError **error)
{
    return fail(connection, NULL, ERROR_TRANSIENT, error);
}

/* Input is read while anything is unsent, since a server that cannot send does not read. */
static bool wait_for_server(PGconn *connection, bool needs_result, GError **error)
{
    for (int waited = 0;; waited += POLL_MS) {
        const int unsent = PQflush(connection);
        const bool must_read = unsent > 0 || (needs_result && PQisBusy(connection));
        if (unsent < 0 || (must_read && !PQconsumeInput(connection)))
            return history_pg_fail_lost(connection, error);
        if (!unsent && !(needs_result && PQisBusy(connection)))
            return true;
        if (waited > 1000 * (interrupt_requested() ? INTERRUPTED_WAIT_SECONDS : STORE_WAIT_SECONDS))
            return FAIL(error, ERROR_TRANSIENT, "the server does not answer");
        struct pollfd socket = {.fd = PQsocket(connection), .events = unsent ? POLLIN | POLLOUT : POLLIN};
        if (poll(&socket, 1, POLL_MS) > 0)
            waited = -POLL_MS;
    }
}

bool history_pg_flush(PGconn *connection, GError **error)
{
    return wait_for_server(connection, false, error);
}

bool history_pg_wait(PGconn *connection, GError **error)
{
    return wait_for_server(connection, true, error);
}

PGresult *history_pg_fetch(PGconn *connection, const char *sql, GError **error)
{
    g_autoptr(PGresult) last = NULL;
    const bool sent = PQsendQuery(connection, sql);
    while (sent) {
        if (!history_pg_wait(connection, error))
            return NULL;
        PGresult *next = PQgetResult(connection);
        if (!next)
            break;
        PQclear(last);
        last = next;
    }
    if (last && (PQresultStatus(last) == PGRES_COMMAND_OK || PQresultStatus(last) == PGRES_TUPLES_OK))
        return g_steal_pointer(&last);
    history_pg_fail(connection, last, error);
    return NULL;
}

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *message)
{
}

PGconn *history_pg_connect(const char *url, GError **error)
{
    /* What stands before dbname is a default that the URL may change. */
    const char *const names[] = {"connect_timeout", "dbname", "client_encoding", NULL};
    const char *const values[] = {"10", url, "UTF8", NULL};
    PGconn *connection = PQconnectdbParams(names, values, true);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    if (PQstatus(connection) == CONNECTION_OK && PQsetnonblocking(connection, 1) == 0)
        return connection;
    fail(connection, NULL, ERROR_UNREACHABLE, error);
    PQfinish(connection);
    return NULL;
}
