/* An ODBC statement handle, with the memory that is bound to it. For a background thread: see call.h. */
#pragma once

#include "checks/db/db.h"
#include "checks/db/odbc/session.h"

typedef struct {
    OdbcSession *session;
    SQLHSTMT handle;
    GPtrArray *buffers; /* what is bound to it, and so must outlive it */
} OdbcStatement;

OdbcStatement *odbc_statement_new(OdbcSession *session, GError **error);
void odbc_statement_free(OdbcStatement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OdbcStatement, odbc_statement_free)

/* Zeroed memory that lives as long as the statement. */
void *odbc_statement_buffer(OdbcStatement *statement, size_t bytes);
MUST_CHECK bool odbc_statement_check(const OdbcStatement *statement, SQLRETURN code, GError **error);

/* These bracket a call that may block, so that odbc_cancel() can end it. If the first fails, make no call. */
MUST_CHECK bool odbc_begin_wait(OdbcStatement *statement, GError **error);
MUST_CHECK bool odbc_end_wait(OdbcStatement *statement, SQLRETURN code, GError **error);

/* `parameters` may be NULL. */
OdbcStatement *odbc_execute(OdbcSession *session, const GString *text, const GArray *parameters, GError **error);

/* Runs a statement whose rows are not wanted. */
bool odbc_run(OdbcSession *session, const char *text, GError **error);
