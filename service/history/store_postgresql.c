/* The history in PostgreSQL. A lease is an advisory lock, which the server frees when the session ends. */
#include "common/interrupt.h"
#include "common/units.h"
#include "service/history/backend.h"

#include <inttypes.h>
#include <libpq-fe.h>
#include <poll.h>

enum { POLL_MS = 100, INTERRUPTED_WAIT_SECONDS = 2 };

/* The keepalives free the leases of a host that lost its power. The client waits a little longer than the server. */
static const char session_settings[] =
    "SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET client_min_messages = error; SET jit = off;"
    "SET default_transaction_isolation = 'read committed'; SET statement_timeout = '55s';"
    "SET idle_in_transaction_session_timeout = '55s';"
    "SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6";

typedef struct {
    PGconn *connection;
    GHashTable *statements; /* from the SQL to its name at the server */
} PostgresqlStoreSession;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

static bool fail(const PostgresqlStoreSession *session, const PGresult *result, ErrorKind kind, GError **error)
{
    const char *primary = result ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : NULL;
    const char *message = primary ? primary : PQerrorMessage(session->connection);
    return FAIL(error, kind, "%.*s", (int)strcspn(message, "\n"), message);
}

static bool wait_for_result(const PostgresqlStoreSession *session, GError **error)
{
    for (int waited = 0;; waited += POLL_MS) {
        int unsent = PQflush(session->connection);
        if (unsent < 0 || (PQisBusy(session->connection) && !PQconsumeInput(session->connection)))
            return fail(session, NULL, ERROR_TRANSIENT, error);
        if (!unsent && !PQisBusy(session->connection))
            return true;
        if (waited > 1000 * (interrupt_requested() ? INTERRUPTED_WAIT_SECONDS : STORE_WAIT_SECONDS))
            return FAIL(error, ERROR_TRANSIENT, "the server does not answer");
        struct pollfd socket = {.fd = PQsocket(session->connection), .events = unsent ? POLLIN | POLLOUT : POLLIN};
        if (poll(&socket, 1, POLL_MS) > 0)
            waited = -POLL_MS;
    }
}

/* The last result of what was just sent, if it succeeded. */
static PGresult *finish(const PostgresqlStoreSession *session, int sent, GError **error)
{
    g_autoptr(PGresult) last = NULL;
    while (sent) {
        if (!wait_for_result(session, error))
            return NULL;
        PGresult *next = PQgetResult(session->connection);
        if (!next)
            break;
        PQclear(last);
        last = next;
    }
    if (last && (PQresultStatus(last) == PGRES_COMMAND_OK || PQresultStatus(last) == PGRES_TUPLES_OK))
        return g_steal_pointer(&last);
    fail(session, last, PQstatus(session->connection) == CONNECTION_OK ? ERROR_FAILED : ERROR_TRANSIENT, error);
    return NULL;
}

static bool run_script(void *context, const char *sql, GError **error)
{
    PostgresqlStoreSession *session = context;
    g_autoptr(PGresult) result = finish(session, PQsendQuery(session->connection, sql), error);
    return result != NULL;
}

static void close_session(void *context)
{
    PostgresqlStoreSession *session = context;
    PQfinish(session->connection);
    g_hash_table_unref(session->statements);
    g_free(session);
}

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *message)
{
}

static void *open_session(const char *url, GError **error)
{
    /* What stands before dbname is a default that the URL may change. */
    const char *const names[] = {"connect_timeout", "application_name", "dbname", "client_encoding", NULL};
    const char *const values[] = {"10", "odsrecon-history", url, "UTF8", NULL};
    PostgresqlStoreSession *session = g_new0(PostgresqlStoreSession, 1);
    session->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    session->connection = PQconnectdbParams(names, values, true);
    PQsetNoticeProcessor(session->connection, ignore_notice, NULL);
    if (PQstatus(session->connection) != CONNECTION_OK || PQsetnonblocking(session->connection, 1) != 0)
        fail(session, NULL, ERROR_UNREACHABLE, error);
    else if (run_script(session, session_settings, error))
        return session;
    close_session(session);
    return NULL;
}

static char *number_placeholders(const char *sql)
{
    GString *out = g_string_new(NULL);
    bool quoted = false;
    for (int count = 0; *sql; sql++) {
        quoted ^= *sql == '\'';
        if (*sql == '?' && !quoted)
            g_string_append_printf(out, "$%d", ++count);
        else
            g_string_append_c(out, *sql);
    }
    return g_string_free(out, false);
}

static const char *prepared_name(PostgresqlStoreSession *session, const char *sql, GError **error)
{
    const char *known = g_hash_table_lookup(session->statements, sql);
    if (known)
        return known;
    g_autofree char *name = g_strdup_printf("s%u", g_hash_table_size(session->statements));
    g_autofree char *numbered = number_placeholders(sql);
    g_autoptr(PGresult) result = finish(session, PQsendPrepare(session->connection, name, numbered, 0, NULL), error);
    if (!result)
        return NULL;
    g_hash_table_insert(session->statements, g_strdup(sql), name);
    return g_steal_pointer(&name);
}

static char *arg_to_text(const Arg *arg)
{
    char real[G_ASCII_DTOSTR_BUF_SIZE];
    switch (arg->kind) {
    case ARG_TEXT:
        return g_strdup(arg->text);
    case ARG_INTEGER:
        return g_strdup_printf("%" PRId64, arg->integer);
    case ARG_REAL:
        return g_strdup(g_ascii_dtostr(real, sizeof real, arg->real));
    case ARG_TIME:
        return instant_text(arg->integer);
    default:
        return NULL;
    }
}

static bool run_query(void *context, const char *sql, const Arg *args, Rows *rows, GError **error)
{
    PostgresqlStoreSession *session = context;
    const char *name = prepared_name(session, sql, error);
    if (!name)
        return false;
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (; args->kind != ARG_END; args++)
        g_ptr_array_add(values, arg_to_text(args));
    int sent = PQsendQueryPrepared(session->connection, name, (int)values->len, (const char *const *)values->pdata,
                                   NULL, NULL, 0);
    g_autoptr(PGresult) result = finish(session, sent, error);
    if (!result)
        return false;
    rows->count = (size_t)PQntuples(result);
    rows->width = (size_t)PQnfields(result);
    for (int row = 0; row < PQntuples(result); row++)
        for (int i = 0; i < PQnfields(result); i++)
            g_ptr_array_add(rows->cells, PQgetisnull(result, row, i) ? NULL : g_strdup(PQgetvalue(result, row, i)));
    return true;
}

/* The schema is mixed in, so that two histories in one database do not share leases. */
static bool call_lock_function(PostgresqlStoreSession *session, const char *function, int64_t number, bool *answer,
                               GError **error)
{
    g_autofree char *sql = g_strdup_printf("SELECT %s(%" PRId64 " # hashtext(current_schema()))", function, number);
    g_autoptr(PGresult) result = finish(session, PQsendQuery(session->connection, sql), error);
    *answer = result && *PQgetvalue(result, 0, 0) == 't';
    return result != NULL;
}

static bool take_lease(void *context, int64_t number, bool *taken, GError **error)
{
    return call_lock_function(context, "pg_try_advisory_lock", number, taken, error);
}

static void release_lease(void *context, int64_t number)
{
    bool released = false;
    call_lock_function(context, "pg_advisory_unlock", number, &released, NULL);
}

const StoreBackend store_postgresql = {
    .open = open_session,
    .close = close_session,
    .query = run_query,
    .script = run_script,
    .lease = take_lease,
    .release = release_lease,
    .begin = "BEGIN; SELECT pg_advisory_xact_lock(hashtext('odsrecon'), hashtext(current_schema()))",
    .has_versions = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'schema_versions'",
    .health_check = "SELECT 'the server is read-only' WHERE current_setting('transaction_read_only') = 'on' "
                    "UNION ALL SELECT 'this account may not create its tables' "
                    "WHERE to_regclass('schema_versions') IS NULL "
                    "AND has_schema_privilege(current_schema(), 'CREATE') IS NOT TRUE "
                    "UNION ALL SELECT 'this account may not write to its tables' "
                    "WHERE NOT has_table_privilege(to_regclass('checks'), 'INSERT')",
    .serial_key = "BIGSERIAL PRIMARY KEY",
};
