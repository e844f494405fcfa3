/*
 * The history in PostgreSQL. A lease is an advisory lock, which the server frees when the session ends.
 *
 * Behind a pooler, only a transaction is sure to stay on one server session, and whatever outlasts it passes to the
 * next client. So there every statement runs in a transaction that carries its own settings, and none is prepared by
 * name. Leases are then held by a second connection, inside a transaction that never commits. If that connection drops,
 * the pooler closes its server session, which frees them.
 */
#include "service/history/backend.h"
#include "service/history/postgresql_pipeline.h"
#include "service/history/postgresql_values.h"

#include <inttypes.h>

// clang-format off
#define BEGIN "BEGIN ISOLATION LEVEL READ COMMITTED;"
#define BEGIN_SNAPSHOT "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

/*
 * `local` is "true" for one transaction, or "false" for the session. The client waits a little longer than the server.
 * The name is not sent with the login, since PgBouncer would leave it for the next client; one in the URL wins.
 * Before version 12, a double is rounded to 15 digits by default. There is no JIT before 11.
 */
#define SETTINGS(local) \
    "SELECT set_config('TimeZone', 'UTC', " local "), set_config('DateStyle', 'ISO', " local ")," \
    " set_config('client_min_messages', 'error', " local "), set_config('extra_float_digits', '3', " local ")," \
    " CASE WHEN current_setting('jit', true) IS NOT NULL THEN set_config('jit', 'off', " local ") END," \
    " set_config('statement_timeout', '55s', " local ")," \
    " set_config('idle_in_transaction_session_timeout', '55s', " local ")," \
    " set_config('application_name'," \
    "  COALESCE(NULLIF(current_setting('application_name'), ''), 'odsrecon-history'), " local ");"

#define BEGIN_POOLED BEGIN SETTINGS("true")
#define WAIT_FOR_OTHER_WRITERS "SELECT pg_advisory_xact_lock(hashtext('odsrecon'), hashtext(current_schema()))"
#define HAS_IDLE_TIMEOUT "EXISTS (SELECT 1 FROM pg_settings WHERE name = 'idle_in_transaction_session_timeout')"
#define STORES_ALL_TEXT "current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')"

/* The keepalives free the leases of a host that lost its power. */
static const char session_settings[] =
    SETTINGS("false") "SET default_transaction_isolation = 'read committed';"
    "SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6";
// clang-format on

typedef struct {
    const char *url;
    PGconn *connection;
    bool pooled;
    PGconn *lease_holder; /* only if it is pooled, and a lease has been asked for */
    Pipeline *pipeline;
    ValueEncoder encoder;
    bool in_transaction;
} PostgresqlStoreSession;

static PGresult *fetch(const PostgresqlStoreSession *session, const char *sql, GError **error)
{
    if (!pipeline_finish(session->pipeline, error))
        return NULL;
    return history_pg_fetch(session->connection, sql, error);
}

static bool run_script(void *context, const char *sql, GError **error)
{
    g_autoptr(PGresult) result = fetch(context, sql, error);
    return result != NULL;
}

static void close_session(void *context)
{
    PostgresqlStoreSession *session = context;
    if (session->lease_holder && PQtransactionStatus(session->lease_holder) == PQTRANS_INTRANS)
        PQclear(history_pg_fetch(session->lease_holder, "SELECT pg_advisory_unlock_all(); ROLLBACK", NULL));
    PQfinish(session->lease_holder);
    PQfinish(session->connection);
    g_clear_pointer(&session->pipeline, pipeline_free);
    g_clear_pointer(&session->encoder.storable, g_hash_table_unref);
    g_free(session);
}

/* A pooler makes up the process id that it gives a client, since the real one will change. */
static bool prepare_connection(PostgresqlStoreSession *session, GError **error)
{
    enum { BACKEND, ALL_TEXT, IDLE_TIMEOUT, VERSION };
    g_autoptr(PGresult) facts = history_pg_fetch(
        session->connection,
        "SELECT pg_backend_pid(), " STORES_ALL_TEXT ", " HAS_IDLE_TIMEOUT ", current_setting('server_version')", error);
    if (!facts)
        return false;
    /* Without it, a host that hangs in a write would keep every other from writing. */
    if (*PQgetvalue(facts, 0, IDLE_TIMEOUT) != 't')
        return FAIL(error, ERROR_USAGE,
                    "PostgreSQL %s lacks the setting idle_in_transaction_session_timeout: the oldest version that can "
                    "hold the history is 9.6. Use a newer one, or SQLite",
                    PQgetvalue(facts, 0, VERSION));
    session->pooled = g_ascii_strtoll(PQgetvalue(facts, 0, BACKEND), NULL, 10) != PQbackendPID(session->connection);
    if (*PQgetvalue(facts, 0, ALL_TEXT) != 't')
        session->encoder.storable = g_hash_table_new(NULL, NULL);
    session->pipeline = pipeline_new(session->connection, !session->pooled);
    return session->pooled ? true : run_script(session, session_settings, error);
}

static void *open_session(const char *url, GError **error)
{
    PostgresqlStoreSession *session = g_new0(PostgresqlStoreSession, 1);
    session->url = url;
    session->connection = history_pg_connect(url, error);
    if (session->connection && prepare_connection(session, error))
        return session;
    close_session(session);
    return NULL;
}

/* Any failure ends the holder's transaction, so it counts as a lost session, whose leases are then taken again. */
static PGresult *ask_lease_holder(const PostgresqlStoreSession *session, const char *sql, GError **error)
{
    g_autoptr(GError) failure = NULL;
    PGresult *result = history_pg_fetch(session->lease_holder, sql, &failure);
    if (!result)
        error_set(error, ERROR_TRANSIENT, "the connection that holds the leases: %s", failure->message);
    return result;
}

/* Nothing may be written under leases that have ended. */
static bool check_leases(const PostgresqlStoreSession *session, GError **error)
{
    if (!session->lease_holder)
        return true;
    g_autoptr(PGresult) alive = ask_lease_holder(session, "SELECT 1", error);
    return alive != NULL;
}

static bool begin_write(void *context, bool locked, GError **error)
{
    PostgresqlStoreSession *session = context;
    if (!check_leases(session, error))
        return false;
    g_autofree char *sql =
        g_strconcat(session->pooled ? BEGIN_POOLED : BEGIN, locked ? WAIT_FOR_OTHER_WRITERS : "", NULL);
    session->in_transaction = true;
    return run_script(session, sql, error);
}

/* The server takes statements in order, so it asks for the lock only when it has run all those before. */
static bool lock_out_writers(void *context, GError **error)
{
    const PostgresqlStoreSession *session = context;
    if (!check_leases(session, error))
        return false;
    pipeline_add(session->pipeline, WAIT_FOR_OTHER_WRITERS, NULL, NULL);
    return true;
}

static bool has_failed_transaction(const PostgresqlStoreSession *session)
{
    return PQtransactionStatus(session->connection) == PQTRANS_INERROR;
}

/* The server would answer the COMMIT of a failed transaction with success. */
static bool commit(void *context, GError **error)
{
    PostgresqlStoreSession *session = context;
    if (has_failed_transaction(session))
        return FAIL(error, ERROR_FAILED, "a statement of the transaction failed");
    pipeline_add(session->pipeline, "COMMIT", NULL, NULL);
    session->in_transaction = false;
    return pipeline_finish(session->pipeline, error);
}

static bool roll_back(void *context, GError **error)
{
    PostgresqlStoreSession *session = context;
    session->in_transaction = false;
    pipeline_discard(session->pipeline);
    g_autoptr(GError) failure = NULL;
    if (!pipeline_finish(session->pipeline, &failure) && error_is(failure, ERROR_TRANSIENT)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return run_script(session, "ROLLBACK", error);
}

static char *number_placeholders(const char *sql)
{
    GString *out = g_string_new(NULL);
    bool quoted = false;
    for (int count = 0; *sql; sql++) {
        quoted ^= *sql == '\'';
        if (*sql == '?' && !quoted)
            g_string_append_printf(out, "$%d", ++count);
        else
            g_string_append_c(out, *sql);
    }
    return g_string_free(out, false);
}

/*
 * Runs the statement with each list of strings in `rows`, which it takes. A run that succeeds moves the savepoint
 * past itself, so the rollback that follows every run undoes only those that failed.
 */
static bool run_trials(const PostgresqlStoreSession *session, const char *sql, GPtrArray *rows, bool *refused,
                       GError **error)
{
    Pipeline *pipeline = session->pipeline;
    pipeline_add(pipeline, "SAVEPOINT trial", NULL, NULL);
    pipeline_recover(pipeline, NULL);
    for (guint i = 0; i < rows->len; i++) {
        pipeline_add(pipeline, sql, g_steal_pointer(&rows->pdata[i]), NULL);
        pipeline_add(pipeline, "RELEASE trial", NULL, NULL);
        pipeline_add(pipeline, "SAVEPOINT trial", NULL, NULL);
        pipeline_recover(pipeline, &refused[i]);
        pipeline_add(pipeline, "ROLLBACK TO trial", NULL, NULL);
    }
    pipeline_add(pipeline, "RELEASE trial", NULL, NULL);
    return pipeline_finish(pipeline, error);
}

static GPtrArray *character_as_row(gunichar character)
{
    GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(row, g_ucs4_to_utf8(&character, 1, NULL, NULL, NULL));
    return row;
}

/* Only the server knows its own conversion tables, so it is asked, once for each character. */
static bool test_characters(PostgresqlStoreSession *session, const Arg *const *rows, size_t count, GError **error)
{
    if (!session->encoder.storable)
        return true;
    g_autoptr(GHashTable) untested = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++)
        value_encoder_find_untested(&session->encoder, rows[i], untested);
    guint length = 0;
    g_autofree void **characters = g_hash_table_get_keys_as_array(untested, &length);
    if (length == 0)
        return true;
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (guint i = 0; i < length; i++)
        g_ptr_array_add(trials, character_as_row(GPOINTER_TO_UINT(characters[i])));
    g_autofree bool *refused = g_new0(bool, length);
    if (!run_trials(session, "SELECT $1::text", trials, refused, error))
        return false;
    for (guint i = 0; i < length; i++)
        g_hash_table_insert(session->encoder.storable, characters[i], GINT_TO_POINTER(!refused[i]));
    return true;
}

/* `rows` may be NULL. */
static void queue_statement(PostgresqlStoreSession *session, const Statement *statement, Rows *rows)
{
    g_autofree char *sql = number_placeholders(statement->sql);
    pipeline_add(session->pipeline, sql, value_encoder_row(&session->encoder, statement->args), rows);
}

static bool queue_queries(PostgresqlStoreSession *session, const Statement *statements, Rows *const *rows, size_t count,
                          GError **error)
{
    g_autofree const Arg **args = g_new(const Arg *, count);
    for (size_t i = 0; i < count; i++)
        args[i] = statements[i].args;
    if (!test_characters(session, args, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        queue_statement(session, &statements[i], rows[i]);
    return true;
}

static bool query_in_own_transaction(PostgresqlStoreSession *session, const Statement *statements, Rows *const *rows,
                                     size_t count, GError **error)
{
    pipeline_add(session->pipeline, count > 1 ? BEGIN_SNAPSHOT : BEGIN, NULL, NULL);
    if (session->pooled)
        pipeline_add(session->pipeline, SETTINGS("true"), NULL, NULL);
    bool done = queue_queries(session, statements, rows, count, error);
    if (done)
        done = commit(session, error);
    if (!done && has_failed_transaction(session))
        roll_back(session, NULL);
    return done;
}

/* A transaction carries a pooled session's settings, the snapshot of several queries, and a test's savepoints. */
static bool run_queries(void *context, const Statement *statements, Rows *const *rows, size_t count, GError **error)
{
    PostgresqlStoreSession *session = context;
    if (!session->in_transaction && (session->pooled || count > 1 || session->encoder.storable))
        return query_in_own_transaction(session, statements, rows, count, error);
    if (!queue_queries(session, statements, rows, count, error))
        return false;
    return pipeline_finish(session->pipeline, error);
}

static bool run_statement(void *context, const Statement *statement, GError **error)
{
    PostgresqlStoreSession *session = context;
    if (!test_characters(session, &statement->args, 1, error))
        return false;
    queue_statement(session, statement, NULL);
    if (!pipeline_is_full(session->pipeline))
        return true;
    /* This makes the session idle, so that the server's timeout frees the write lock if this host hangs. */
    pipeline_recover(session->pipeline, NULL);
    return pipeline_send(session->pipeline, error);
}

static bool insert_rows(void *context, const char *into, const GPtrArray *rows, GError **error)
{
    PostgresqlStoreSession *session = context;
    if (!test_characters(session, (const Arg *const *)rows->pdata, rows->len, error))
        return false;
    g_autofree char *sql = insert_columns_sql(into, rows);
    pipeline_add(session->pipeline, sql, value_encoder_columns(&session->encoder, rows), NULL);
    return pipeline_is_full(session->pipeline) ? pipeline_send(session->pipeline, error) : true;
}

static bool try_each(void *context, const char *sql, const GPtrArray *rows, bool *refused, GError **error)
{
    PostgresqlStoreSession *session = context;
    if (!test_characters(session, (const Arg *const *)rows->pdata, rows->len, error))
        return false;
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(trials, value_encoder_row(&session->encoder, rows->pdata[i]));
    g_autofree char *numbered = number_placeholders(sql);
    return run_trials(session, numbered, trials, refused, error);
}

static uint64_t count_coded_texts(const void *context)
{
    return ((const PostgresqlStoreSession *)context)->encoder.coded_texts;
}

static bool open_lease_holder(PostgresqlStoreSession *session, GError **error)
{
    session->lease_holder = history_pg_connect(session->url, error);
    if (!session->lease_holder)
        return false;
    g_autoptr(PGresult) begun =
        ask_lease_holder(session, BEGIN_POOLED "SET LOCAL idle_in_transaction_session_timeout = 0", error);
    return begun != NULL;
}

/* The schema is mixed in, so that two histories in one database do not share leases. */
static bool call_lock_function(PostgresqlStoreSession *session, const char *function, int64_t number, bool *answer,
                               GError **error)
{
    *answer = false;
    if (session->pooled && !session->lease_holder && !open_lease_holder(session, error))
        return false;
    g_autofree char *sql = g_strdup_printf("SELECT %s(%" PRId64 " # hashtext(current_schema()))", function, number);
    g_autoptr(PGresult) result = session->pooled ? ask_lease_holder(session, sql, error) : fetch(session, sql, error);
    *answer = result && *PQgetvalue(result, 0, 0) == 't';
    return result != NULL;
}

static bool take_lease(void *context, int64_t number, bool *taken, GError **error)
{
    return call_lock_function(context, "pg_try_advisory_lock", number, taken, error);
}

static void release_lease(void *context, int64_t number)
{
    bool released = false;
    call_lock_function(context, "pg_advisory_unlock", number, &released, NULL);
}

static bool find_leases(void *context, const int64_t *numbers, size_t count, bool *held, GError **error)
{
    const Statement statement = {
        .sql = "SELECT ((classid::bigint << 32) | objid::bigint) # hashtext(current_schema()) FROM pg_locks"
               " WHERE locktype = 'advisory' AND objsubid = 1 AND granted"
               " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
        .args = (const Arg[]){{.kind = ARG_END}},
    };
    g_autoptr(Rows) locks = rows_new();
    if (!run_queries(context, &statement, &locks, 1, error))
        return false;
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (size_t row = 0; row < locks->count; row++)
        g_hash_table_add(taken, g_memdup2(&(int64_t){rows_int(locks, row, 0)}, sizeof(int64_t)));
    for (size_t i = 0; i < count; i++)
        held[i] = g_hash_table_contains(taken, &numbers[i]);
    return true;
}

const StoreBackend store_postgresql = {
    .open = open_session,
    .close = close_session,
    .query = run_queries,
    .script = run_script,
    .run = run_statement,
    .insert = insert_rows,
    .try_each = try_each,
    .lease = take_lease,
    .release = release_lease,
    .find_leases = find_leases,
    .begin = begin_write,
    .lock = lock_out_writers,
    .commit = commit,
    .rollback = roll_back,
    .coded_texts = count_coded_texts,
    .has_versions = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'schema_versions'",
    .health_check = "SELECT 'the server is read-only' WHERE current_setting('transaction_read_only') = 'on' "
                    "UNION ALL SELECT 'this account may not create its tables' "
                    "WHERE to_regclass('schema_versions') IS NULL "
                    "AND has_schema_privilege(current_schema(), 'CREATE') IS NOT TRUE "
                    "UNION ALL SELECT 'this account may not write to its tables' "
                    "WHERE NOT has_table_privilege(to_regclass('checks'), 'INSERT')",
    .text_check =
        "SELECT 'its encoding is ' || current_setting('server_encoding') || ', so other characters are "
        "stored as codes such as <<U+0141>>; create its database with ENCODING UTF8' WHERE NOT " STORES_ALL_TEXT,
    .serial_key = "BIGSERIAL PRIMARY KEY",
    .replaces_views = true,
    .has_accounts = true,
};
