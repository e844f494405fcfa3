/*
 * The driver runs each SELECT through DECLARE, so a read is three statements: one that makes the settings and takes
 * the locks (see postgresql/locking.h), the SELECT, and ROLLBACK.
 *
 * As it connects, the driver sends SET extra_float_digits = 2, which no keyword prevents. Behind a transaction pooler
 * that stays on whichever server session ran it. So we look for that session straight away and reset it, and every
 * read ends by resetting its own, in case the pool kept that one from us. The driver's other settings, DateStyle and
 * client_encoding, are among those that a pooler keeps for each client.
 */
#include "checks/db/odbc/psqlodbc.h"

#include "checks/db/odbc/diagnostics.h"
#include "checks/db/odbc/rows.h"
#include "checks/db/postgresql/locking.h"
#include "checks/db/postgresql/transaction.h"

/* NULL unless it found the driver's value. The comment keeps the driver from declaring a cursor. */
#define RESET_FLOAT_DIGITS                                                                                             \
    "/* odsrecon */ SELECT CASE current_setting('extra_float_digits') WHEN '2' THEN "                                  \
    "pg_catalog.set_config('extra_float_digits', NULL, false) END"

/* The search ends once the pool has handed out one server session this often, or at the latest after MAX_VISITS. */
enum { VISITS_TO_A_SESSION = 3, MAX_VISITS = 200 };

typedef struct {
    GHashTable *visits; /* from a backend's process id to how often it was seen */
    bool ended;
} SessionSearch;

static bool note_visit(void *context, const Value *row, G_GNUC_UNUSED GError **error)
{
    SessionSearch *search = context;
    char *backend = value_to_text(&row[1]);
    const int visits = GPOINTER_TO_INT(g_hash_table_lookup(search->visits, backend)) + 1;
    g_hash_table_insert(search->visits, backend, GINT_TO_POINTER(visits));
    search->ended = row[0].kind != VALUE_NULL || visits >= VISITS_TO_A_SESSION;
    return true;
}

static bool reset_float_digits(OdbcSession *session, GError **error)
{
    g_autoptr(GHashTable) visits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) visit = g_string_new(RESET_FLOAT_DIGITS ", pg_catalog.pg_backend_pid()");
    SessionSearch search = {.visits = visits};
    const DbQuery query = {.width = 2, .sink = note_visit, .context = &search};
    for (int count = 0; count < MAX_VISITS && !search.ended; count++) {
        g_autoptr(OdbcStatement) statement = odbc_execute(session, visit, NULL, error);
        if (!statement)
            return false;
        if (!odbc_read_rows(statement, &query, error))
            return false;
    }
    return true;
}

/* An engine that only speaks PostgreSQL's protocol may refuse the reset. */
bool psqlodbc_prepare(OdbcSession *session, GError **error)
{
    session->cursor_name = g_strdup_printf("odsrecon%08x%08x", g_random_int(), g_random_int());
    g_autoptr(GError) failure = NULL;
    session->resets_float_digits = reset_float_digits(session, &failure);
    if (failure && !error_is_refusal(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return true;
}

typedef struct {
    GPtrArray *opening; /* Sql, to run in turn */
    OdbcWork work;
} TransactedRead;

static void free_read(void *input)
{
    TransactedRead *read = input;
    g_ptr_array_unref(read->opening);
    if (read->work.free_input)
        read->work.free_input(read->work.input);
    g_free(read);
}

static bool open_and_read(OdbcSession *session, const TransactedRead *read, GError **error)
{
    /* Without autocommit the driver begins a transaction by itself, and does not commit when it closes a cursor. */
    const SQLRETURN code =
        SQLSetConnectAttr(session->connection, SQL_ATTR_AUTOCOMMIT, (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0);
    if (!odbc_check(session, code, SQL_HANDLE_DBC, session->connection, error))
        return false;
    for (guint i = 0; i < read->opening->len; i++) {
        const Sql *sql = read->opening->pdata[i];
        g_autoptr(OdbcStatement) statement = odbc_execute(session, sql->text, sql->parameters, error);
        if (!statement)
            return false;
    }
    return read->work.run(session, read->work.input, error);
}

static bool read_in_transaction(OdbcSession *session, void *input, GError **error)
{
    const bool whole = open_and_read(session, input, error);
    const char *end = session->resets_float_digits ? "ROLLBACK; " RESET_FLOAT_DIGITS : "ROLLBACK";
    const bool ended = odbc_run(session, end, whole ? error : NULL);
    return whole && ended;
}

static GPtrArray *opening_statements(const Db *db, const Sql *statement)
{
    GPtrArray *opening = g_ptr_array_new_with_free_func((GDestroyNotify)sql_free);
    g_autofree char *settings = postgresql_configure_read(db);
    Sql *locking = NULL;
    if (statement && g_str_has_prefix(statement->text->str, "SELECT ")) {
        g_autofree char *text = postgresql_locking_statement(statement->text->str);
        locking = sql_copy(statement);
        g_string_assign(locking->text, text);
        g_ptr_array_add(opening, locking);
    }
    if (!settings)
        return opening;
    /* A statement with parameters cannot share a message. */
    if (locking && !db->transaction.changes_parsing && !(locking->parameters && locking->parameters->len > 0)) {
        g_string_prepend(g_string_prepend(locking->text, "; "), settings);
        return opening;
    }
    Sql *alone = sql_new_literal(db->dialect);
    sql_append(alone, settings);
    g_ptr_array_insert(opening, 0, alone);
    return opening;
}

bool odbc_call_to_read(Db *db, const Sql *statement, OdbcWork work, GError **error)
{
    const OdbcSession *session = db->session;
    if (session->engine != ENGINE_POSTGRESQL)
        return odbc_call(db, work, error);
    TransactedRead *read = g_new(TransactedRead, 1);
    *read = (TransactedRead){.opening = opening_statements(db, statement), .work = work};
    return odbc_call(db, (OdbcWork){.run = read_in_transaction, .input = read, .free_input = free_read}, error);
}
