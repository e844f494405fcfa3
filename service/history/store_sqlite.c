/* The history in an SQLite file. A lease is a lock on one byte of a file beside it, which the kernel frees. */
#include "common/interrupt.h"
#include "common/units.h"
#include "service/history/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

enum { PRIVATE_FILE = 0600, PRIVATE_FOLDER = 0700, BUSY_PAUSE_MS = 5, INTERRUPTED_WAIT_MS = 2000 };

typedef struct {
    sqlite3 *db;
    char *path;
    int leases; /* -1 until one is asked for */
    GHashTable *statements;
} SqliteStoreSession;

static bool fail(const SqliteStoreSession *session, GError **error)
{
    const int code = sqlite3_errcode(session->db);
    const bool busy = code == SQLITE_BUSY;
    const bool refused = code == SQLITE_CONSTRAINT || code == SQLITE_TOOBIG || code == SQLITE_MISMATCH;
    return FAIL(error, refused ? ERROR_USAGE : ERROR_FAILED, "%s%s", sqlite3_errmsg(session->db),
                busy ? ": another program has kept a transaction open on it" : "");
}

static int wait_while_busy(G_GNUC_UNUSED void *context, int tries)
{
    g_usleep(BUSY_PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    return tries * BUSY_PAUSE_MS < (interrupt_requested() ? INTERRUPTED_WAIT_MS : STORE_WAIT_SECONDS * 1000);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static void close_session(void *context)
{
    SqliteStoreSession *session = context;
    g_hash_table_unref(session->statements);
    sqlite3_close(session->db);
    if (session->leases >= 0)
        close(session->leases);
    g_free(session->path);
    g_free(session);
}

/* SQLite gives its journal files the mode of this one. */
static bool create_privately(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    int file = -1;
    if (g_mkdir_with_parents(folder, PRIVATE_FOLDER) == 0)
        file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, PRIVATE_FILE);
    if (file < 0)
        return FAIL(error, ERROR_USAGE, "cannot create it: %s", g_strerror(errno));
    close(file);
    return true;
}

static void *open_session(const char *url, GError **error)
{
    const char *path = store_sqlite_path(url);
    if (!create_privately(path, error))
        return NULL;
    SqliteStoreSession *session = g_new0(SqliteStoreSession, 1);
    session->path = g_canonicalize_filename(path, NULL);
    session->leases = -1;
    session->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    if (sqlite3_open_v2(session->path, &session->db, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        fail(session, error);
        close_session(session);
        return NULL;
    }
    sqlite3_busy_handler(session->db, wait_while_busy, NULL);
    return session;
}

static bool run_script(void *context, const char *sql, GError **error)
{
    SqliteStoreSession *session = context;
    if (sqlite3_exec(session->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        return fail(session, error);
    return true;
}

static bool begin_write(void *context, G_GNUC_UNUSED bool locked, GError **error)
{
    return run_script(context, "BEGIN IMMEDIATE", error);
}

static bool commit(void *context, GError **error)
{
    return run_script(context, "COMMIT", error);
}

static bool roll_back(void *context, GError **error)
{
    return run_script(context, "ROLLBACK", error);
}

/* In WAL mode, readers never block a write. Switching to it bypasses the busy handler, so this retries. */
static bool prepare_session(void *context, GError **error)
{
    SqliteStoreSession *session = context;
    int tries = 0;
    while (sqlite3_exec(session->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL) == SQLITE_BUSY)
        if (!wait_while_busy(NULL, tries += 100))
            return fail(session, error);
    return run_script(session, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST",
                      error);
}

static void bind(sqlite3_stmt *statement, int index, const Arg *arg)
{
    if (arg->kind == ARG_TEXT)
        sqlite3_bind_text(statement, index, arg->text, -1, SQLITE_STATIC);
    else if (arg->kind == ARG_INTEGER)
        sqlite3_bind_int64(statement, index, arg->integer);
    else if (arg->kind == ARG_REAL)
        sqlite3_bind_double(statement, index, arg->real);
    else if (arg->kind == ARG_TIME)
        sqlite3_bind_text(statement, index, instant_text(arg->integer), -1, g_free);
}

static void add_row(sqlite3_stmt *statement, Rows *rows)
{
    const int width = sqlite3_column_count(statement);
    for (int i = 0; i < width; i++)
        g_ptr_array_add(rows->cells, g_strdup((const char *)sqlite3_column_text(statement, i)));
    rows->width = (size_t)width;
    rows->count++;
}

/* `rows` may be NULL. */
static bool execute(SqliteStoreSession *session, const char *sql, const Arg *args, Rows *rows, GError **error)
{
    sqlite3_stmt *statement = g_hash_table_lookup(session->statements, sql);
    if (!statement) {
        if (sqlite3_prepare_v2(session->db, sql, -1, &statement, NULL) != SQLITE_OK)
            return fail(session, error);
        g_hash_table_insert(session->statements, g_strdup(sql), statement);
    }
    for (int i = 0; args[i].kind != ARG_END; i++)
        bind(statement, i + 1, &args[i]);
    int step = 0;
    while ((step = sqlite3_step(statement)) == SQLITE_ROW)
        if (rows)
            add_row(statement, rows);
    bool done = step == SQLITE_DONE || fail(session, error);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return done;
}

static bool run_queries(void *context, const Statement *statements, Rows *const *rows, size_t count, GError **error)
{
    SqliteStoreSession *session = context;
    const bool needs_snapshot = count > 1 && sqlite3_get_autocommit(session->db);
    if (needs_snapshot && !run_script(session, "BEGIN", error))
        return false;
    bool done = true;
    for (size_t i = 0; i < count && done; i++)
        done = execute(session, statements[i].sql, statements[i].args, rows[i], error);
    if (needs_snapshot)
        roll_back(session, NULL);
    return done;
}

static bool run_statement(void *context, const Statement *statement, GError **error)
{
    return execute(context, statement->sql, statement->args, NULL, error);
}

static bool insert_rows(void *context, const char *into, const GPtrArray *rows, GError **error)
{
    g_autofree char *sql = statement_insert_sql(into, args_count(rows->pdata[0]));
    for (guint i = 0; i < rows->len; i++)
        if (!execute(context, sql, rows->pdata[i], NULL, error))
            return false;
    return true;
}

static bool try_each(void *context, const char *sql, const GPtrArray *rows, bool *refused, GError **error)
{
    for (guint i = 0; i < rows->len; i++) {
        if (!run_script(context, "SAVEPOINT trial", error))
            return false;
        g_autoptr(GError) failure = NULL;
        refused[i] = !execute(context, sql, rows->pdata[i], NULL, &failure);
        if (failure && !error_is(failure, ERROR_USAGE)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (!run_script(context, refused[i] ? "ROLLBACK TO trial; RELEASE trial" : "RELEASE trial", error))
            return false;
    }
    return true;
}

static int lock_byte(const SqliteStoreSession *session, int64_t number, short type)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = number, .l_len = 1};
    return fcntl(session->leases, F_OFD_SETLK, &lock);
}

static char *leases_path(const SqliteStoreSession *session)
{
    return g_strconcat(sqlite3_db_filename(session->db, "main"), "-leases", NULL);
}

static bool take_lease(void *context, int64_t number, bool *taken, GError **error)
{
    SqliteStoreSession *session = context;
    if (session->leases < 0) {
        g_autofree char *path = leases_path(session);
        session->leases = open(path, O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE_FILE);
        if (session->leases < 0)
            return FAIL(error, ERROR_FAILED, "cannot open %s: %s", path, g_strerror(errno));
    }
    *taken = lock_byte(session, number, F_WRLCK) == 0;
    return *taken || errno == EAGAIN || errno == EACCES ||
           FAIL(error, ERROR_FAILED, "cannot take a lease: %s", g_strerror(errno));
}

static void release_lease(void *context, int64_t number)
{
    lock_byte(context, number, F_UNLCK);
}

/* It opens the file anew, since a descriptor is not shown its own locks. */
static bool find_leases(void *context, const int64_t *numbers, size_t count, bool *held, GError **error)
{
    g_autofree char *path = leases_path(context);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno != ENOENT)
        return FAIL(error, ERROR_FAILED, "cannot open %s: %s", path, g_strerror(errno));
    for (size_t i = 0; i < count; i++) {
        struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = numbers[i], .l_len = 1};
        held[i] = file >= 0 && fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    }
    if (file >= 0)
        close(file);
    return true;
}

const StoreBackend store_sqlite = {
    .open = open_session,
    .close = close_session,
    .prepare = prepare_session,
    .query = run_queries,
    .script = run_script,
    .run = run_statement,
    .insert = insert_rows,
    .try_each = try_each,
    .lease = take_lease,
    .release = release_lease,
    .find_leases = find_leases,
    .begin = begin_write,
    .commit = commit,
    .rollback = roll_back,
    .has_versions = "SELECT 1 FROM sqlite_master WHERE name = 'schema_versions'",
    .health_check = "SELECT 'it is damaged: ' || quick_check FROM pragma_quick_check WHERE quick_check <> 'ok' LIMIT 1",
    .serial_key = "INTEGER PRIMARY KEY AUTOINCREMENT",
};
