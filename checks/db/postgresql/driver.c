/*
 * postgresql://user@host:port/database, through libpq in non-blocking mode, so that every wait can poll db_must_stop().
 * Table rows are read with binary COPY (see copy.c). Small queries, and all of the generic dialect's, are read as text
 * in single-row mode.
 */
#include "checks/db/drivers.h"
#include "checks/db/postgresql/catalog.h"
#include "checks/db/postgresql/connect.h"
#include "checks/db/postgresql/copy.h"
#include "checks/db/postgresql/dialect.h"
#include "checks/db/postgresql/generic_dialect.h"
#include "checks/db/postgresql/locking.h"

#include <poll.h>

enum { POLL_MILLISECONDS = 50, OID_BYTEA = 17 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

static bool open_session(Db *db, GError **error)
{
    if (!driver_choose_dialect(db, &dialect_postgresql, &dialect_generic_postgresql, error))
        return false;
    db->session = postgresql_connect(db->spec, error);
    if (db->session == NULL)
        return false;
    return PQsetnonblocking(db->session, 1) == 0;
}

static void close_session(Db *db)
{
    PQfinish(db->session);
}

/* Flushes output, waits briefly, and reads any input. A lost session shows in the next result, with its reason. */
static bool poll_socket(Db *db, GError **error)
{
    PGconn *connection = db->session;
    struct pollfd socket = {.fd = PQsocket(connection), .events = POLLIN};
    if (PQflush(connection) == 1)
        socket.events |= POLLOUT;
    if (socket.fd < 0)
        return postgresql_fail(connection, NULL, error);
    poll(&socket, 1, POLL_MILLISECONDS);
    if (db_must_stop(db))
        return FAIL(error, ERROR_INTERRUPTED, "stopped");
    if (!PQconsumeInput(connection))
        return postgresql_fail(connection, NULL, error);
    return true;
}

/* `*result` is NULL after the last one. Fails on an error result. */
static bool next_result(Db *db, PGresult **result, GError **error)
{
    g_clear_pointer(result, PQclear);
    while (PQisBusy(db->session))
        if (!poll_socket(db, error))
            return false;
    *result = PQgetResult(db->session);
    if (*result == NULL || PQresultStatus(*result) != PGRES_FATAL_ERROR)
        return true;
    /* Read to the end of the statement, so that the session is reusable and there is nothing to cancel. */
    postgresql_fail(db->session, *result, error);
    while (PQisBusy(db->session))
        if (!poll_socket(db, NULL))
            return false;
    PQclear(PQgetResult(db->session));
    return false;
}

static bool read_copy(Db *db, const DbQuery *query, GError **error)
{
    g_auto(CopyReader) reader;
    copy_reader_init(&reader, query);
    for (;;) {
        char *message = NULL;
        const int length = PQgetCopyData(db->session, &message, 1);
        if (length == -1)
            break;
        if (length < 0)
            return postgresql_fail(db->session, NULL, error);
        const bool ok =
            length == 0 ? poll_socket(db, error) : copy_reader_feed(&reader, message, (size_t)length, error);
        PQfreemem(message);
        if (!ok)
            return false;
    }
    g_autoptr(PGresult) result = NULL;
    if (!next_result(db, &result, error))
        return false;
    if (!reader.ended || PQresultStatus(result) != PGRES_COMMAND_OK)
        return FAIL(error, ERROR_TRANSIENT, "the rows broke off before their end");
    return true;
}

static bool deliver_text_row(const PGresult *result, const DbQuery *query, Value *row, GError **error)
{
    if ((size_t)PQnfields(result) != query->width)
        return FAIL(error, ERROR_FAILED, "the query gave %d columns, not %zu", PQnfields(result), query->width);
    g_autoptr(GPtrArray) decoded = NULL;
    for (int i = 0; i < PQnfields(result); i++) {
        row[i] = value_text(PQgetvalue(result, 0, i), (size_t)PQgetlength(result, 0, i));
        if (PQgetisnull(result, 0, i)) {
            row[i] = value_null();
        } else if (query->types != NULL && PQftype(result, i) == OID_BYTEA) {
            size_t length = 0;
            unsigned char *bytes = PQunescapeBytea((const unsigned char *)row[i].data, &length);
            if (decoded == NULL)
                decoded = g_ptr_array_new_with_free_func(PQfreemem);
            g_ptr_array_add(decoded, bytes);
            row[i] = value_bytes((const char *)bytes, length);
        }
    }
    return query->sink(query->context, row, error);
}

static bool read_results(Db *db, const DbQuery *query, GError **error)
{
    g_autofree Value *row = g_new(Value, query->width);
    g_autoptr(PGresult) result = NULL;
    while (next_result(db, &result, error)) {
        if (result == NULL)
            return true;
        if (PQresultStatus(result) == PGRES_COPY_OUT && !read_copy(db, query, error))
            return false;
        if (PQresultStatus(result) == PGRES_SINGLE_TUPLE && query->width > 0 &&
            !deliver_text_row(result, query, row, error))
            return false;
    }
    return false;
}

static bool cancel_if_failed(Db *db, bool ok)
{
    if (!ok && PQtransactionStatus(db->session) == PQTRANS_ACTIVE)
        postgresql_cancel(db->session);
    return ok;
}

/* Statements sent in one string run in one transaction, so the COPY starts with its locks already held. */
static char *copy_statement(const char *select)
{
    g_autofree char *locking = postgresql_locking_statement(select);
    return g_strconcat(locking, "; COPY (", select, ") TO STDOUT BINARY", NULL);
}

static bool run_query(Db *db, const DbQuery *query, GError **error)
{
    const bool binary = query->types != NULL && db->dialect == &dialect_postgresql;
    g_autofree char *copy = binary ? copy_statement(query->sql->text->str) : NULL;
    if (!PQsendQuery(db->session, binary ? copy : query->sql->text->str))
        return postgresql_fail(db->session, NULL, error);
    PQsetSingleRowMode(db->session);
    return cancel_if_failed(db, read_results(db, query, error));
}

/* Waits for the only result of a PQsend call, whose return value is `sent`. */
static bool read_single_result(Db *db, int sent, PGresult **result, GError **error)
{
    g_autoptr(PGresult) end = NULL;
    if (!sent)
        return postgresql_fail(db->session, NULL, error);
    bool ok = next_result(db, result, error);
    if (ok)
        ok = next_result(db, &end, error);
    return cancel_if_failed(db, ok);
}

static bool describe_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    g_autoptr(PGresult) result = NULL;
    if (!read_single_result(db, PQsendPrepare(db->session, "", select, 0, NULL), &result, error))
        return false;
    if (!read_single_result(db, PQsendDescribePrepared(db->session, ""), &result, error))
        return false;
    for (int i = 0; i < PQnfields(result); i++) {
        DbColumn *column = postgresql_column(db, PQfname(result, i), PQftype(result, i), PQfmod(result, i), error);
        if (column == NULL)
            return false;
        g_ptr_array_add(columns, column);
    }
    return true;
}

const Driver driver_postgresql = {
    .schemes = (const char *const[]){"postgresql", "postgres", NULL},
    .check_url = postgresql_check_url,
    .open = open_session,
    .query = run_query,
    .describe_query = describe_query,
    .close = close_session,
};
