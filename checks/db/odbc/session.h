/* The state of one ODBC connection, and what is known of its driver and engine. */
#pragma once

#include <glib.h>
#include <sql.h>
#include <sqlext.h>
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
} OdbcEngine;

/* The quirks of one vendor's driver. An unknown driver is assumed to follow the ODBC standard. */
typedef struct {
    const char *library;  /* part of the library's file name */
    const char *keywords; /* defaults for the connection string; $ is the query timeout in seconds */
    bool narrow;          /* its char strings are UTF-8 in any locale; if not, text goes as UTF-16 */
    bool buffers_rows;    /* it holds a whole result in memory */
    bool single_rows;     /* it cannot both stream and fill row arrays */
    bool rereads_values;  /* SQLGetData works within a row array. MariaDB's claims so, but reads the wrong row */
    bool text_moments;    /* it mistreats dates and times bound as structures */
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

/* What SQLGetInfo says; empty or 0 if it says nothing. */
char *odbc_info_text(const OdbcSession *session, SQLUSMALLINT item);
uint32_t odbc_info_bits(const OdbcSession *session, SQLUSMALLINT item);

/* Whether the driver knows that the connection was lost. */
bool odbc_is_dead(const OdbcSession *session);
