/*
 * Only SQLCancel from another thread ends a blocked call. So the reading thread publishes its statement in
 * session->waiting during each such call. The session's lock is held over SQLCancel, so that the statement cannot be
 * freed under it.
 */
#include "checks/db/odbc/cancel.h"

#include "checks/db/odbc/connect.h"
#include "checks/db/odbc/statement.h"

enum { MAX_ATTEMPTS = 5, LOGIN_SECONDS = 3 };
#define CANCEL_PATIENCE (500 * G_TIME_SPAN_MILLISECOND)

/* psqlODBC's SQLCancel does nothing while it fetches from a cursor, so a second session looks for that fetch. */
static void cancel_postgresql_fetch(const OdbcSession *session)
{
    g_autofree char *cancel = g_strdup_printf("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE state = "
                                              "'active' AND pid <> pg_backend_pid() AND strpos(query, '%s') > 0",
                                              session->cursor_name);
    OdbcSession *other = odbc_session_new(session->connection_string, session->quirks, LOGIN_SECONDS);
    if (odbc_connect(other, NULL))
        odbc_run(other, cancel, NULL);
    odbc_session_unref(other);
}

/*
 * Cancels only a blocked statement: on an idle one, some drivers free the rows that we are reading. Returns whether it
 * is still blocked a moment later.
 */
static bool cancel_once(OdbcSession *session)
{
    g_mutex_lock(&session->lock);
    if (session->waiting) {
        SQLCancel(session->waiting);
        g_cond_wait_until(&session->changed, &session->lock, g_get_monotonic_time() + CANCEL_PATIENCE);
    }
    const bool blocked = session->waiting != SQL_NULL_HSTMT;
    g_mutex_unlock(&session->lock);
    return blocked;
}

/* The first attempt may come before the driver has sent the statement. */
void odbc_cancel(void *data)
{
    OdbcSession *session = data;
    for (int attempt = 0; attempt < MAX_ATTEMPTS && cancel_once(session); attempt++)
        if (session->engine == ENGINE_POSTGRESQL)
            cancel_postgresql_fetch(session);
}
