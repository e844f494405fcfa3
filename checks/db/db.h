/* One session with a database. It is used by one thread at a time, and only ever reads. */
#pragma once

#include "checks/db/dialect.h"
#include "checks/model/method.h"

#include <stdatomic.h>

/* How to reach a database. Strings are borrowed, and all except `name` and `url` may be NULL. */
typedef struct {
    const char *name;
    const char *url;
    const char *password; /* wins over one in the URL */
    const char *token;    /* Trino's bearer token */
    const char *keytab;   /* Kerberos keys, used in place of the ticket cache */
    const char *ca_file;  /* trusted in place of the system's certificates */
    const char *dialect;  /* NULL: the engine's own */
    GTimeZone *timezone;  /* of zoneless timestamps */
    Method method;        /* of its side, where the table's is METHOD_AUTO */
    uint32_t max_connections;
    GTimeSpan connect_timeout;
    GTimeSpan query_timeout;
    uint64_t max_rows_per_second; /* 0: no limit */
    uint32_t max_active_queries;  /* pause while the server runs more statements than this; 0: never */
    GTimeSpan max_pause;          /* give up after pausing this long */
    bool allow_row_security;      /* accept reading only the rows that policies show, with a note */
} ConnectionSpec;

/* Receives each row, which is valid only during the call. Returning false, with `error` set, ends the query. */
typedef bool (*RowSink)(void *context, const Value *row, GError **error);

typedef struct {
    const Sql *sql;
    size_t width; /* columns in each row */

    /* The type of each column before read_expression. NULL for a small query, whose values all come as text. */
    const DbType *const *types;
    int32_t utc_offset; /* for Dialect.set_offset; ignored with a width of 0 */
    RowSink sink;
    void *context;
    bool reads_masked; /* if it fails, the server's message is withheld, since that may quote a masked value */
} DbQuery;

typedef struct DbIdentity DbIdentity;

/* How to talk to an engine. */
typedef struct {
    const char *const *schemes; /* "postgresql", "postgres", NULL */

    /* Whether the URL is well formed, without connecting. Registers any password in it as a secret. */
    bool (*check_url)(const char *url, GError **error);

    /* The same text for all URLs that lead to one server: see server.h. If this is or gives NULL, the URL serves. */
    char *(*server_address)(const char *url);

    /* Sets db->session, and db->dialect as db->spec->dialect asks. `close` follows even if it fails. */
    bool (*open)(Db *db, GError **error);

    /*
     * Runs a statement; one with a width of 0 returns no rows. True only if the server said that the last row was
     * sent. If db_must_stop(), or the sink refused a row, it cancels the statement at the server before it returns.
     */
    bool (*query)(Db *db, const DbQuery *query, GError **error);

    /* See Dialect.describe_query. NULL if its dialects all have their own. */
    bool (*describe_query)(Db *db, const char *select, GPtrArray *columns, GError **error);

    /* Sets what it can learn: see identity.h. What it has set stands even if it then fails. */
    bool (*identify)(Db *db, DbIdentity *identity, GError **error);

    /* Called from another thread to make a blocked `query` return. NULL if `query` polls db_must_stop(). */
    void (*wake)(Db *db);
    void (*close)(Db *db);
} Driver;

typedef enum { STOP_NONE, STOP_TIMEOUT, STOP_INTERRUPT } StopReason;

/* PostgreSQL only: the transaction that each read runs in. See postgresql/transaction.h. */
typedef struct {
    const char *modes;    /* its isolation level and access mode; may be empty. NULL if reads go without one */
    GString *settings;    /* "; SET LOCAL …" for each */
    bool changes_parsing; /* the server parses a whole message first, so the settings need one of their own */
    bool in_snapshot;     /* one is open already, and outlasts the read */
} ReadTransaction;

typedef struct DbServer DbServer;

struct Db {
    const ConnectionSpec *spec;
    const DbServer *server; /* NULL unless a DbPool opened it */
    const Driver *driver;
    const Dialect *dialect;
    void *session;      /* the driver's own */
    const char *caveat; /* what a user should know about reading through this session; static, or NULL */
    bool buffers_rows;  /* the driver holds a whole result in memory, so read in slices where possible */
    uint32_t lacks;     /* what the server turned out not to have: flags of the engine's features.h */
    ReadTransaction transaction;
    int32_t utc_offset;
    bool broken;        /* a statement failed or sent a large row, so the session is not used again */
    bool access_denied; /* the last statement lacked a privilege. Set only for MySQL, also through ODBC */
    _Atomic StopReason stop;
};

/* The defaults, for a name and a URL. */
ConnectionSpec connection_spec_default(const char *name, const char *url, GTimeZone *timezone);

/* Whether a driver takes this URL, without connecting. Registers the URL's password as a secret. */
MUST_CHECK bool db_check_url(const char *url, GError **error);

Db *db_open(const ConnectionSpec *spec, GError **error);
void db_close(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)

/* Runs under the connection's query_timeout, and stops on an interrupt. */
MUST_CHECK bool db_query(Db *db, const DbQuery *query, GError **error);
MUST_CHECK bool db_execute(Db *db, const char *statement, GError **error);
MUST_CHECK bool db_describe_query(Db *db, const char *select, GPtrArray *columns, GError **error);

/* Follows Dialect.export_snapshot or import_snapshot, also if that failed. */
void db_end_snapshot(Db *db);

/* Runs a driver call other than a statement, such as a catalog function, under the same timeout and interrupt. */
MUST_CHECK bool db_watched(Db *db, bool (*work)(Db *db, void *context, GError **error), void *context, GError **error);

/* Reads a small result into memory. Each element is a GPtrArray of `width` strings, with NULL for SQL NULL. */
GPtrArray *db_fetch(Db *db, const Sql *sql, size_t width, GError **error);
GPtrArray *db_fetch_text(Db *db, const char *select, size_t width, GError **error);

/* Adds the strings of a one-column result to `cells`. */
MUST_CHECK bool db_fetch_column(Db *db, const char *select, GPtrArray *cells, GError **error);

static inline const char *db_cell(const GPtrArray *rows, guint row, guint column)
{
    return g_ptr_array_index((const GPtrArray *)g_ptr_array_index(rows, row), column);
}

static inline int64_t db_cell_number(const GPtrArray *rows, guint row, guint column, int64_t if_null)
{
    const char *text = db_cell(rows, row, column);
    return text != NULL ? g_ascii_strtoll(text, NULL, 10) : if_null;
}

static inline bool db_must_stop(const Db *db)
{
    return db->stop != STOP_NONE;
}
