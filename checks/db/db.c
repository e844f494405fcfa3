#include "checks/db/db.h"

#include "checks/db/drivers.h"
#include "checks/db/watchdog.h"
#include "common/interrupt.h"
#include "common/secret.h"

ConnectionSpec connection_spec_default(const char *name, const char *url, GTimeZone *timezone)
{
    return (ConnectionSpec){.name = name,
                            .url = url,
                            .timezone = timezone,
                            .max_connections = 4,
                            .connect_timeout = 10 * G_TIME_SPAN_SECOND,
                            .query_timeout = G_TIME_SPAN_HOUR,
                            .max_pause = 30 * G_TIME_SPAN_MINUTE};
}

bool db_check_url(const char *url, GError **error)
{
    const Driver *driver = driver_for_url(url, error);
    if (driver == NULL)
        return false;
    return driver->check_url(url, error);
}

Db *db_open(const ConnectionSpec *spec, GError **error)
{
    secret_register(spec->password);
    secret_register(spec->token);
    if (!interrupt_sleep(0, error))
        return NULL;
    if (!db_check_url(spec->url, error))
        return NULL;
    g_autoptr(Db) db = g_new0(Db, 1);
    db->spec = spec;
    db->transaction.settings = g_string_new(NULL);
    db->driver = driver_for_url(spec->url, NULL);
    if (!db->driver->open(db, error))
        return NULL;
    if (db->dialect->prepare_session != NULL && !db->dialect->prepare_session(db, error))
        return NULL;
    return g_steal_pointer(&db);
}

void db_close(Db *db)
{
    if (db == NULL)
        return;
    db->driver->close(db);
    g_string_free(db->transaction.settings, TRUE);
    g_free(db);
}

/* Takes `failure`. If the watchdog stopped the call, reports that reason in place of the driver's error. */
static bool end_watched_call(Db *db, bool ok, GError *failure, GError **error)
{
    watchdog_release(db);
    db->broken = db->broken || !ok || db_must_stop(db);
    if (ok)
        return true;
    if (!db_must_stop(db)) {
        g_propagate_error(error, failure);
        return false;
    }
    g_clear_error(&failure);
    if (db->stop == STOP_INTERRUPT)
        return FAIL(error, ERROR_INTERRUPTED, "interrupted");
    return FAIL(error, ERROR_TIMEOUT, "the query was cancelled after %g s, which is the connection's query_timeout",
                (double)db->spec->query_timeout / G_TIME_SPAN_SECOND);
}

static bool set_offset(Db *db, int32_t utc_offset, GError **error)
{
    if (db->dialect->set_offset == NULL || db->utc_offset == utc_offset)
        return true;
    g_autofree char *statement = sql_set_offset(db->dialect, utc_offset);
    db->utc_offset = utc_offset;
    return db_execute(db, statement, error);
}

typedef struct {
    const DbQuery *query;
    bool failed;
} WatchedSink;

static bool watch_sink(void *context, const Value *row, GError **error)
{
    WatchedSink *sink = context;
    sink->failed = !sink->query->sink(sink->query->context, row, error);
    return !sink->failed;
}

/* A wrong name or privilege is found before any row is read. A cluster reports a bad value as the user's error too. */
static bool may_quote_a_value(const Db *db, const GError *failure)
{
    const bool may_be_of_a_row = db->dialect->prefers_pushdown && !db->access_denied;
    return error_is(failure, ERROR_FAILED) || (error_is(failure, ERROR_USAGE) && may_be_of_a_row);
}

static bool query_masked(Db *db, const DbQuery *query, GError **error)
{
    WatchedSink sink = {.query = query};
    DbQuery watched = *query;
    watched.sink = watch_sink;
    watched.context = &sink;
    if (db->driver->query(db, &watched, error))
        return true;
    if (sink.failed || !may_quote_a_value(db, *error))
        return false;
    const ErrorKind kind = (ErrorKind)(*error)->code;
    g_clear_error(error);
    return FAIL(error, kind,
                "the query failed, and the server's message is withheld since it may quote a masked value; "
                "try `validate`, or run the query that `explain` shows");
}

bool db_query(Db *db, const DbQuery *query, GError **error)
{
    db->access_denied = false;
    if (!interrupt_sleep(0, error))
        return false;
    if (query->width > 0 && !set_offset(db, query->utc_offset, error))
        return false;
    g_debug("%s: %.2000s", db->spec->name, query->sql->text->str);
    GError *failure = NULL;
    watchdog_watch(db, db->spec->query_timeout);
    const bool ok = (query->reads_masked ? query_masked : db->driver->query)(db, query, &failure);
    return end_watched_call(db, ok, failure, error);
}

bool db_execute(Db *db, const char *statement, GError **error)
{
    g_autoptr(Sql) sql = sql_new_literal(db->dialect);
    sql_append(sql, statement);
    return db_query(db, &(DbQuery){.sql = sql}, error);
}

/* A failed transaction is rolled back too: a pooler drops the server session of a client that leaves one open. */
void db_end_snapshot(Db *db)
{
    if (db_must_stop(db) || !db_execute(db, "ROLLBACK", NULL))
        db->broken = true;
    db->transaction.in_snapshot = false;
}

bool db_describe_query(Db *db, const char *select, GPtrArray *columns, GError **error)
{
    if (db->dialect->describe_query != NULL)
        return db->dialect->describe_query(db, select, columns, error);
    GError *failure = NULL;
    watchdog_watch(db, db->spec->query_timeout);
    const bool ok = db->driver->describe_query(db, select, columns, &failure);
    return end_watched_call(db, ok, failure, error);
}

bool db_watched(Db *db, bool (*work)(Db *db, void *context, GError **error), void *context, GError **error)
{
    GError *failure = NULL;
    watchdog_watch(db, db->spec->query_timeout);
    const bool ok = work(db, context, &failure);
    return end_watched_call(db, ok, failure, error);
}

typedef struct {
    GPtrArray *rows;
    size_t width;
} FetchedRows;

static bool keep_row(void *context, const Value *row, G_GNUC_UNUSED GError **error)
{
    const FetchedRows *fetched = context;
    GPtrArray *cells = g_ptr_array_new_full((guint)fetched->width, g_free);
    for (size_t i = 0; i < fetched->width; i++)
        g_ptr_array_add(cells, row[i].kind != VALUE_NULL ? value_to_text(&row[i]) : NULL);
    g_ptr_array_add(fetched->rows, cells);
    return true;
}

GPtrArray *db_fetch(Db *db, const Sql *sql, size_t width, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    FetchedRows fetched = {.rows = rows, .width = width};
    const DbQuery query = {.sql = sql, .width = width, .sink = keep_row, .context = &fetched};
    return db_query(db, &query, error) ? g_steal_pointer(&rows) : NULL;
}

GPtrArray *db_fetch_text(Db *db, const char *select, size_t width, GError **error)
{
    g_autoptr(Sql) sql = sql_new_literal(db->dialect);
    sql_append(sql, select);
    return db_fetch(db, sql, width, error);
}

bool db_fetch_column(Db *db, const char *select, GPtrArray *cells, GError **error)
{
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 1, error);
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        g_ptr_array_add(cells, g_strdup(db_cell(rows, i, 0)));
    return rows != NULL;
}
