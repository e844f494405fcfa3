/*
 * An ODBC driver may block for ever in any function, SQLCancel included. So it is only ever called on a background
 * thread, which is abandoned if it outlasts its limit.
 *
 * Such a thread may wake long after its caller has gone. It therefore owns its input and a reference to the session,
 * and touches the caller's memory only between odbc_enter_caller() and odbc_leave_caller().
 */
#pragma once

#include "checks/db/db.h"
#include "checks/db/odbc/session.h"

typedef struct {
    bool (*run)(OdbcSession *session, void *input, GError **error);
    void *input;               /* taken by the call */
    GDestroyNotify free_input; /* may be NULL */
} OdbcWork;

/* Runs `work`, and cancels it once db_must_stop(). The caller must be under the watchdog. */
MUST_CHECK bool odbc_call(Db *db, OdbcWork work, GError **error);

/* Runs `work`, which connects, within the connection's connect_timeout. An interrupt ends the wait at once. */
MUST_CHECK bool odbc_call_to_connect(Db *db, OdbcWork work, GError **error);

/* Gives up the Db's reference to its session, and waits briefly for the driver to disconnect. */
void odbc_close(Db *db);

/* For a background thread: fails if the caller has stopped waiting. If not, it waits until odbc_leave_caller(). */
MUST_CHECK bool odbc_enter_caller(OdbcSession *session, GError **error);
void odbc_leave_caller(OdbcSession *session);

/* What SQLGetInfo says, for which a driver may ask the server. */
char *odbc_fetch_info(Db *db, SQLUSMALLINT item, GError **error);
