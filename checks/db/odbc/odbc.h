/* What the files of the ODBC driver share. */
#pragma once

#include "checks/db/db.h"

#include <sql.h>
#include <sqlext.h>

typedef enum {
    ENGINE_UNKNOWN,
    ENGINE_POSTGRESQL,
    ENGINE_MYSQL,
    ENGINE_SQLITE,
    ENGINE_ORACLE,
    ENGINE_DAMENG,
    ENGINE_SQL_SERVER,
    ENGINE_HIVE,
} OdbcEngine;

/* What we know of one maker's driver. An unknown driver is taken at ODBC's word. */
typedef struct {
    const char *library;  /* part of its file's name */
    const char *keywords; /* added to the connection string, unless that has them; $ is seconds to wait */
    bool narrow;          /* its char strings are UTF-8 in any locale; if not, text goes as UTF-16 */
    bool buffers_rows;
    bool single_rows;    /* it cannot both stream and fill row arrays */
    bool rereads_values; /* SQLGetData works within a row array. MariaDB's driver says so, and gives another row */
    bool text_moments;   /* it mistreats dates and times bound as structures */
} OdbcQuirks;

typedef struct {
    SQLHENV environment;
    SQLHDBC connection;
    bool connected;
    const OdbcQuirks *quirks;
    OdbcEngine engine;
    bool empty_is_null; /* as on Oracle, where a DATE also has a time */
    bool has_schemas;   /* if not, a table's qualifier is its catalog */
    char *own_schema;   /* found on first use */
    char *cursor_name;  /* on PostgreSQL: unique, so that another session can find a fetch */
    GThread *canceller;
    GMutex lock;
    GCond changed;
    SQLHSTMT waiting; /* under `lock`: the statement that is blocked on the server */
} OdbcSession;

/* driver.c: what SQLGetInfo says; empty or 0 if nothing. */
char *odbc_info_text(const OdbcSession *session, SQLUSMALLINT item);
uint32_t odbc_info_bits(const OdbcSession *session, SQLUSMALLINT item);

/* connection_string.c */

/* Checks a connection string's form, and registers its secrets. */
MUST_CHECK bool odbc_check_string(const char *text, GError **error);

/* The string to connect with, and what we know of the driver that it names. */
char *odbc_complete_string(const char *text, const ConnectionSpec *spec, const OdbcQuirks **quirks, GError **error);

/* calls.c */

/* Text as the driver takes it: UTF-8 or UTF-16, with a terminator that `len` leaves out. */
GString *odbc_encode(const OdbcSession *session, const char *text, size_t length, GError **error);
char *odbc_decode(const OdbcSession *session, const void *text);
void odbc_append_utf16(GString *out, const void *data, size_t bytes);

/* The call of that name, or its W form, for arguments made by odbc_encode(). */
#define ODBC_CALL(session, call, ...) ((session)->quirks->narrow ? call(__VA_ARGS__) : call##W(__VA_ARGS__))

bool odbc_is_dead(const OdbcSession *session);

/* True if the call succeeded; if not, `error` has the handle's diagnostics. */
MUST_CHECK bool odbc_check(const OdbcSession *session, SQLRETURN code, SQLSMALLINT handle_type, SQLHANDLE handle,
                           GError **error);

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

/* cancel.c */

/* Around a call that waits for the server, so that odbc_wake() can cancel it. No call may follow a false begin. */
MUST_CHECK bool odbc_begin_wait(OdbcStatement *statement, GError **error);
MUST_CHECK bool odbc_end_wait(OdbcStatement *statement, SQLRETURN code, GError **error);
void odbc_wake(Db *db);

/* parameters.c */
MUST_CHECK bool odbc_bind_parameters(OdbcStatement *statement, const GArray *values, GError **error);

/* rows.c: reads the first `width` columns of a result, to its end. */
MUST_CHECK bool odbc_read_rows(OdbcStatement *statement, const DbQuery *query, GError **error);

/* tagged.c: any SQLite value as text that loses nothing, and back. Decoding is in place. */
char *odbc_tagged_expression(const DbType *type, const char *expression);
Value odbc_decode_tagged(char *text, size_t length);

/* types.c */
typedef struct {
    const char *name;
    const char *type_name; /* the engine's, usually without bounds */
    int64_t sql_type;
    int64_t size;   /* 0 if unknown */
    int64_t places; /* negative if unknown */
} OdbcColumn;

DbColumn *odbc_column_new(const OdbcSession *session, const OdbcColumn *described);

/* catalog.c */
MUST_CHECK bool odbc_list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error);
MUST_CHECK bool odbc_describe_table(Db *db, DbTable *table, GError **error);

/* dialects.c: from what the driver says of its engine. */
MUST_CHECK bool odbc_choose_dialect(Db *db, GError **error);
