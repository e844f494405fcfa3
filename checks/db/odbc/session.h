/* The state of one ODBC connection, and what is known of its driver and engine. */
#pragma once

#include <glib.h>
#include <sql.h>
#include <sqlext.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ENGINE_UNKNOWN,
    ENGINE_POSTGRESQL,
    ENGINE_MYSQL,
    ENGINE_SQLITE,
    ENGINE_ORACLE,
    ENGINE_DAMENG,
    ENGINE_SQL_SERVER,
    ENGINE_HIVE,
    ENGINE_SPARK,
} OdbcEngine;

/* The quirks of one vendor's driver. An unknown driver is assumed to follow the ODBC standard. */
typedef struct {
    const char *library;  /* part of the library's file name */
    const char *keywords; /* defaults for the connection string; $ is the query timeout in seconds */
    int32_t default_port; /* 0 if we do not know it */
    bool narrow;          /* its char strings are UTF-8 in any locale; if not, text goes as UTF-16 */
    bool unknown;         /* the size of its wide characters has to be measured: see connect.c */
    bool buffers_rows;    /* it holds a whole result in memory */
    bool single_rows;     /* it cannot both stream and fill row arrays */
    bool rereads_values;  /* SQLGetData works within a row array. MariaDB's claims so, but reads the wrong row */
    bool text_moments;    /* it mistreats dates and times bound as structures */
} OdbcQuirks;

/* Shared by a Db and the background threads that call the driver for it: see call.h. */
typedef struct {
    atomic_uint references;
    char *connection_string;
    const OdbcQuirks *quirks;
    SQLULEN login_seconds;
    SQLHENV environment;
    SQLHDBC connection;
    bool connected;
    bool narrow;      /* its functions are called with UTF-8, not in their W form */
    size_t wide_size; /* bytes in a unit of SQL_C_WCHAR: 2 for UTF-16, or 4 for UTF-32 */

    OdbcEngine engine;
    int64_t version;           /* the engine's major version; 0 if the driver does not say */
    char quote;                /* of names; 0 for none */
    SQLUSMALLINT name_case;    /* SQL_IC_UPPER or the like: how the engine stores a name that is not quoted */
    SQLUSMALLINT longest_name; /* 0 if the driver does not say */
    bool has_modulo;
    bool empty_is_null;       /* as on Oracle, where a DATE also has a time */
    bool has_schemas;         /* if not, a table's qualifier is its catalog */
    char *own_schema;         /* found on first use */
    char *cursor_name;        /* on PostgreSQL: unique, so that another session can find a fetch */
    bool resets_float_digits; /* see psqlodbc.c */
    bool access_denied;       /* for Db.access_denied */

    atomic_bool stopping; /* the caller wants nothing more from this session */
    GMutex caller_lock;   /* held while a background thread uses the caller's memory */
    GMutex lock;
    GCond changed;
    SQLHSTMT waiting; /* under `lock`: the statement that is blocked on the server */
} OdbcSession;

/* Does not connect. */
OdbcSession *odbc_session_new(const char *connection_string, const OdbcQuirks *quirks, SQLULEN login_seconds);
OdbcSession *odbc_session_ref(OdbcSession *session);

/* The last reference disconnects, which may block, so it must go on a background thread. */
void odbc_session_unref(void *data);

void odbc_disconnect(OdbcSession *session);

/* What SQLGetInfo says; empty or 0 if it says nothing. */
char *odbc_info_text(const OdbcSession *session, SQLUSMALLINT item);
uint32_t odbc_info_bits(const OdbcSession *session, SQLUSMALLINT item);

/* Whether the driver knows that the connection was lost. */
bool odbc_is_dead(const OdbcSession *session);
