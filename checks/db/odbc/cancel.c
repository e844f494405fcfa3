/*
 * ODBC calls block, and only SQLCancel from another thread ends one. So the reading thread publishes its statement in
 * session->waiting during each such call. On a timeout or an interrupt, the watchdog starts a thread that cancels that
 * statement: SQLCancel may itself block, which the watchdog must not. That thread holds the session's lock while it
 * cancels, so the statement cannot be freed under it.
 */
#include "checks/db/odbc/cancel.h"

enum { MAX_ATTEMPTS = 5, CANCEL_SECONDS = 3 };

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
    if (db_must_stop(statement->db))
        return odbc_end_wait(statement, SQL_ERROR, error);
    return true;
}

/* A cancelled call may look as if it had simply run out of rows. */
bool odbc_end_wait(OdbcStatement *statement, SQLRETURN code, GError **error)
{
    set_waiting(statement->session, SQL_NULL_HSTMT);
    if (db_must_stop(statement->db))
        return FAIL(error, ERROR_INTERRUPTED, "stopped");
    return odbc_statement_check(statement, code, error);
}

/* psqlODBC's SQLCancel does nothing while it fetches from a cursor, so a second session looks for that fetch. */
static void cancel_postgresql_fetch(const Db *db)
{
    const OdbcSession *session = db->session;
    ConnectionSpec spec = *db->spec;
    spec.connect_timeout = CANCEL_SECONDS * G_TIME_SPAN_SECOND;
    Db other = {.spec = &spec};
    g_autoptr(Sql) sql = sql_new_literal(db->dialect);
    g_string_printf(sql->text,
                    "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE state = 'active' AND "
                    "pid <> pg_backend_pid() AND strpos(query, '%s') > 0",
                    session->cursor_name);
    if (db->driver->open(&other, NULL))
        db->driver->query(&other, &(DbQuery){.sql = sql}, NULL);
    db->driver->close(&other);
}

/*
 * Cancels only a blocked statement: on an idle one, some drivers free the rows that we are reading. It tries several
 * times, since the first attempt may come before the driver has sent the statement.
 */
static void *cancel_thread(void *data)
{
    const Db *db = data;
    OdbcSession *session = db->session;
    g_mutex_lock(&session->lock);
    for (int attempt = 0; attempt < MAX_ATTEMPTS && session->waiting; attempt++) {
        SQLCancel(session->waiting);
        if (session->cursor_name)
            cancel_postgresql_fetch(db);
        g_cond_wait_until(&session->changed, &session->lock, g_get_monotonic_time() + G_TIME_SPAN_SECOND);
    }
    g_mutex_unlock(&session->lock);
    return NULL;
}

void odbc_wake(Db *db)
{
    OdbcSession *session = db->session;
    if (!session->canceller)
        session->canceller = g_thread_new("cancel", cancel_thread, db);
}
