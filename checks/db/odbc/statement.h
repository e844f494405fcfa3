/* An ODBC statement handle, with the memory that is bound to it. */
#pragma once

#include "checks/db/db.h"
#include "checks/db/odbc/session.h"

typedef struct {
    Db *db;
    OdbcSession *session;
    SQLHSTMT handle;
    GPtrArray *buffers; /* what is bound to it, and so must outlive it */
} OdbcStatement;

OdbcStatement *odbc_statement_new(Db *db, GError **error);
void odbc_statement_free(OdbcStatement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OdbcStatement, odbc_statement_free)

/* Zeroed memory that lives as long as the statement. */
void *odbc_statement_buffer(OdbcStatement *statement, size_t bytes);
MUST_CHECK bool odbc_statement_check(const OdbcStatement *statement, SQLRETURN code, GError **error);
