#include "checks/db/drivers.h"
#include "checks/db/sqlite/dialect.h"
#include "checks/db/sqlite/identity.h"
#include "checks/db/sqlite/time_functions.h"

#include <sqlite3.h>

enum { STEPS_BETWEEN_POLLS = 10000, LOCK_POLL_MICROSECONDS = 20 * 1000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static const char *path_of(const char *url)
{
    const char *path = strchr(url, ':') + 1;
    return g_str_has_prefix(path, "//") ? path + 2 : path;
}

static bool check_url(const char *url, GError **error)
{
    if (*path_of(url) == '\0')
        return FAIL(error, ERROR_USAGE, "the URL names no file; write sqlite:PATH");
    return true;
}

static int must_stop(void *db)
{
    return db_must_stop(db);
}

static int wait_for_lock(void *context, int attempts)
{
    const Db *db = context;
    g_usleep(LOCK_POLL_MICROSECONDS);
    return !db_must_stop(db) && attempts < db->spec->connect_timeout / LOCK_POLL_MICROSECONDS;
}

static bool fail(const Db *db, GError **error)
{
    const int code = sqlite3_errcode(db->session);
    ErrorKind kind = ERROR_FAILED;
    if (code == SQLITE_BUSY || code == SQLITE_LOCKED)
        kind = ERROR_TRANSIENT;
    else if (code == SQLITE_ERROR || code == SQLITE_CANTOPEN || code == SQLITE_NOTADB)
        kind = ERROR_USAGE;
    return FAIL(error, kind, "%s: %s%s", path_of(db->spec->url), sqlite3_errmsg(db->session),
                code == SQLITE_CANTOPEN ? "; check the path and its permissions" : "");
}

static bool open_session(Db *db, GError **error)
{
    if (!driver_choose_dialect(db, &dialect_sqlite, NULL, error))
        return false;
    time_functions_register();
    sqlite3 *file = NULL;
    const int code = sqlite3_open_v2(path_of(db->spec->url), &file, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    db->session = file;
    if (code != SQLITE_OK)
        return fail(db, error);
    sqlite3_limit(file, SQLITE_LIMIT_LENGTH, 2 * MAX_VALUE_BYTES);
    sqlite3_progress_handler(file, STEPS_BETWEEN_POLLS, must_stop, db);
    sqlite3_busy_handler(file, wait_for_lock, db);
    return true;
}

static void close_session(Db *db)
{
    sqlite3_close(db->session);
}

static Value read_value(sqlite3_stmt *statement, int column)
{
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return value_null();
    if (type == SQLITE_INTEGER)
        return value_integer(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return (Value){.kind = VALUE_FLOAT64, .real = sqlite3_column_double(statement, column)};
    const void *data =
        type == SQLITE_BLOB ? sqlite3_column_blob(statement, column) : sqlite3_column_text(statement, column);
    return (Value){.kind = type == SQLITE_BLOB ? VALUE_BYTES : VALUE_TEXT,
                   .data = data != NULL ? data : "",
                   .length = (size_t)sqlite3_column_bytes(statement, column)};
}

static bool run_query(Db *db, const DbQuery *query, GError **error)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    if (sqlite3_prepare_v2(db->session, query->sql->text->str, -1, &statement, NULL) != SQLITE_OK)
        return fail(db, error);
    g_autofree Value *row = g_new(Value, query->width);
    int code = SQLITE_OK;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        for (size_t i = 0; i < query->width; i++)
            row[i] = read_value(statement, (int)i);
        if (query->width > 0 && !query->sink(query->context, row, error))
            return false;
    }
    if (code == SQLITE_ERROR) /* the statement was accepted, so a row's value is at fault */
        return FAIL(error, ERROR_FAILED, "%s: %s", path_of(db->spec->url), sqlite3_errmsg(db->session));
    if (code != SQLITE_DONE)
        return fail(db, error);
    return true;
}

static bool describe_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    if (sqlite3_prepare_v2(db->session, select, -1, &statement, NULL) != SQLITE_OK)
        return fail(db, error);
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        g_ptr_array_add(columns,
                        sqlite_column(sqlite3_column_name(statement, i), sqlite3_column_decltype(statement, i)));
    return true;
}

const Driver driver_sqlite = {
    .schemes = (const char *const[]){"sqlite", NULL},
    .check_url = check_url,
    .open = open_session,
    .query = run_query,
    .describe_query = describe_query,
    .identify = sqlite_ask_identity,
    .close = close_session,
};
