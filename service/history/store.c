#include "service/history/store.h"

#include "common/folder.h"
#include "service/history/migrations.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

struct Store {
    const StoreBackend *backend;
    char *url;
    void *session; /* NULL after it was lost */
    GMutex mutex;
    _Atomic(GThread *) transacting; /* the thread that holds the mutex for a whole transaction */
    bool has_write_lock;            /* that transaction has */
    GHashTable *leases;
};

static bool in_transaction(const Store *store)
{
    return store->transacting == g_thread_self();
}

static void lock_store(Store *store)
{
    if (!in_transaction(store))
        g_mutex_lock(&store->mutex);
}

/* Returns `succeeded`. On failure, prefixes the error with "history". */
static bool unlock_store(Store *store, bool succeeded, GError **error)
{
    if (!in_transaction(store))
        g_mutex_unlock(&store->mutex);
    const char *path = store_sqlite_path(store->url);
    return succeeded || FAIL_WITHIN(error, "history%s%s: ", path ? " " : "", path ? path : "");
}

static int64_t lease_number(const char *name)
{
    return (int64_t)(XXH3_64bits(name, strlen(name)) >> 2);
}

/* Leases end with their session, so they are taken again. Fails if another process took one meanwhile. */
static bool reconnect(Store *store, GError **error)
{
    store->session = store->backend->open(store->url, error);
    GHashTableIter leases;
    void *name = NULL;
    g_hash_table_iter_init(&leases, store->leases);
    while (store->session && g_hash_table_iter_next(&leases, &name, NULL)) {
        bool taken = false;
        if (store->backend->lease(store->session, lease_number(name), &taken, error) && !taken)
            error_set(error, ERROR_FAILED, "the connection was lost, and another run took the work over");
        if (!taken)
            g_clear_pointer(&store->session, store->backend->close);
    }
    return store->session != NULL;
}

typedef struct {
    enum {
        CALL_QUERY,
        CALL_SCRIPT,
        CALL_RUN,
        CALL_INSERT,
        CALL_TRY_EACH,
        CALL_BEGIN,
        CALL_LOCK,
        CALL_COMMIT,
        CALL_ROLLBACK,
        CALL_LEASE,
        CALL_FIND_LEASES,
    } kind;
    bool repeatable;  /* it changes nothing, so a lost session is no reason to fail */
    const char *text; /* the SQL, where to insert, or a lease's name */
    const Statement *statements;
    const int64_t *numbers; /* of leases */
    size_t count;
    const GPtrArray *rows; /* lists of Arg */
    GPtrArray *results;    /* gets the Rows of each statement */
    bool *answers;         /* whether each row was refused, or whether each lease was taken */
} BackendCall;

static bool call_query(const Store *store, const BackendCall *call, GError **error)
{
    g_ptr_array_set_size(call->results, 0);
    for (size_t i = 0; i < call->count; i++)
        g_ptr_array_add(call->results, rows_new());
    return store->backend->query(store->session, call->statements, (Rows *const *)call->results->pdata, call->count,
                                 error);
}

static bool call_backend(const Store *store, const BackendCall *call, GError **error)
{
    const StoreBackend *backend = store->backend;
    switch (call->kind) {
    case CALL_QUERY:
        return call_query(store, call, error);
    case CALL_SCRIPT:
        return backend->script(store->session, call->text, error);
    case CALL_RUN:
        return backend->run(store->session, call->statements, error);
    case CALL_INSERT:
        return backend->insert(store->session, call->text, call->rows, error);
    case CALL_TRY_EACH:
        return backend->try_each(store->session, call->text, call->rows, call->answers, error);
    case CALL_BEGIN:
        return backend->begin(store->session, store->has_write_lock, error);
    case CALL_LOCK:
        return backend->lock(store->session, error);
    case CALL_COMMIT:
        return backend->commit(store->session, error);
    case CALL_ROLLBACK:
        return backend->rollback(store->session, error);
    case CALL_LEASE:
        return backend->lease(store->session, lease_number(call->text), call->answers, error);
    case CALL_FIND_LEASES:
        return backend->find_leases(store->session, call->numbers, call->count, call->answers, error);
    }
    g_assert_not_reached();
}

static bool call_session(Store *store, const BackendCall *call, GError **error)
{
    for (bool may_repeat = call->repeatable && !in_transaction(store);; may_repeat = false) {
        if (!store->session && in_transaction(store))
            return FAIL(error, ERROR_TRANSIENT, "the connection was lost");
        if (!store->session && !reconnect(store, error))
            return false;
        GError *failure = NULL;
        if (call_backend(store, call, &failure))
            return true;
        if (error_is(failure, ERROR_TRANSIENT))
            g_clear_pointer(&store->session, store->backend->close);
        if (store->session || !may_repeat) {
            g_propagate_error(error, failure);
            return false;
        }
        g_error_free(failure);
    }
}

static bool call_store(Store *store, const BackendCall *call, GError **error)
{
    lock_store(store);
    return unlock_store(store, call_session(store, call, error), error);
}

static Statement statement_of(const char *sql, const Arg *args)
{
    static const Arg no_args[] = {{.kind = ARG_END}};
    return (Statement){.sql = sql, .args = args ? args : no_args};
}

static GPtrArray *query(Store *store, const Statement *statements, size_t count, GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    if (count == 0)
        return g_steal_pointer(&results);
    const BackendCall call = {.kind = CALL_QUERY,
                              .repeatable = g_ascii_strncasecmp(statements->sql, "SELECT", strlen("SELECT")) == 0,
                              .statements = statements,
                              .count = count,
                              .results = results};
    return call_store(store, &call, error) ? g_steal_pointer(&results) : NULL;
}

Rows *store_query(Store *store, const char *sql, const Arg *args, GError **error)
{
    const Statement statement = statement_of(sql, args);
    g_autoptr(GPtrArray) results = query(store, &statement, 1, error);
    return results ? g_ptr_array_steal_index(results, 0) : NULL;
}

GPtrArray *store_query_all(Store *store, const GArray *statements, GError **error)
{
    return query(store, (const Statement *)statements->data, statements->len, error);
}

bool store_run(Store *store, const char *sql, const Arg *args, GError **error)
{
    const Statement statement = statement_of(sql, args);
    if (in_transaction(store))
        return call_store(store, &(BackendCall){.kind = CALL_RUN, .statements = &statement}, error);
    g_autoptr(Rows) rows = store_query(store, sql, args, error);
    return rows != NULL;
}

bool store_insert(Store *store, const char *into, const GPtrArray *rows, GError **error)
{
    return call_store(store, &(BackendCall){.kind = CALL_INSERT, .text = into, .rows = rows}, error);
}

bool store_try_each(Store *store, const char *sql, const GPtrArray *rows, bool *refused, GError **error)
{
    if (rows->len == 0)
        return true;
    return call_store(store, &(BackendCall){.kind = CALL_TRY_EACH, .text = sql, .rows = rows, .answers = refused},
                      error);
}

bool store_script(Store *store, const char *sql, GError **error)
{
    return call_store(store, &(BackendCall){.kind = CALL_SCRIPT, .text = sql}, error);
}

static void roll_back(Store *store)
{
    if (store->session)
        call_session(store, &(BackendCall){.kind = CALL_ROLLBACK}, NULL);
}

static bool transact(Store *store, bool locked, StoreWork work, void *context, GError **error)
{
    lock_store(store);
    store->has_write_lock = locked || !store->backend->lock;
    if (!call_session(store, &(BackendCall){.kind = CALL_BEGIN, .repeatable = true}, error)) {
        roll_back(store);
        return unlock_store(store, false, error);
    }
    store->transacting = g_thread_self();
    bool committed = false;
    if (work(store, context, error))
        committed = call_store(store, &(BackendCall){.kind = CALL_COMMIT}, error);
    if (!committed)
        roll_back(store);
    store->transacting = NULL;
    g_mutex_unlock(&store->mutex);
    return committed;
}

bool store_transact(Store *store, StoreWork work, void *context, GError **error)
{
    if (!in_transaction(store))
        return transact(store, true, work, context, error);
    if (!store_lock(store, error))
        return false;
    return work(store, context, error);
}

bool store_transact_unlocked(Store *store, StoreWork work, void *context, GError **error)
{
    return in_transaction(store) ? work(store, context, error) : transact(store, false, work, context, error);
}

bool store_lock(Store *store, GError **error)
{
    if (!store->has_write_lock)
        store->has_write_lock = call_store(store, &(BackendCall){.kind = CALL_LOCK}, error);
    return store->has_write_lock;
}

uint64_t store_coded_texts(const Store *store)
{
    return store->session && store->backend->coded_texts ? store->backend->coded_texts(store->session) : 0;
}

bool store_lease(Store *store, const char *name, bool *taken, GError **error)
{
    *taken = false;
    lock_store(store);
    bool asked = true;
    if (!g_hash_table_contains(store->leases, name))
        asked = call_session(
            store, &(BackendCall){.kind = CALL_LEASE, .repeatable = true, .text = name, .answers = taken}, error);
    if (*taken)
        g_hash_table_add(store->leases, g_strdup(name));
    return unlock_store(store, asked, error);
}

void store_release(Store *store, const char *name)
{
    lock_store(store);
    if (g_hash_table_remove(store->leases, name) && store->session)
        store->backend->release(store->session, lease_number(name));
    unlock_store(store, true, NULL);
}

bool store_find_leases(Store *store, const GPtrArray *names, bool *held, GError **error)
{
    g_autofree int64_t *numbers = g_new(int64_t, names->len);
    for (guint i = 0; i < names->len; i++)
        numbers[i] = lease_number(names->pdata[i]);
    BackendCall call = {.kind = CALL_FIND_LEASES, .repeatable = true, .numbers = numbers, .count = names->len};
    call.answers = held;
    return call_store(store, &call, error);
}

static bool prepare(Store *store, GError **error)
{
    lock_store(store);
    return unlock_store(store, !store->backend->prepare || store->backend->prepare(store->session, error), error);
}

static Store *store_new(const char *url)
{
    Store *store = g_new0(Store, 1);
    store->backend = store_sqlite_path(url) ? &store_sqlite : &store_postgresql;
    store->url = g_strdup(url);
    store->leases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&store->mutex);
    return store;
}

bool store_probe(const char *url, GPtrArray *warnings, GError **error)
{
    const char *path = store_sqlite_path(url);
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    if (path && !folder_check_writable(folder, true, error))
        return false;
    if (path && access(path, R_OK | W_OK) != 0)
        return errno == ENOENT || FAIL(error, ERROR_USAGE, "cannot write to %s: %s", path, g_strerror(errno));
    g_autoptr(Store) store = store_new(url);
    bool current = false;
    if (!migrations_check(store, store->backend, &current, error))
        return false;
    g_autoptr(Rows) problems = store_query(store, store->backend->health_check, NULL, error);
    if (!problems)
        return false;
    if (problems->count > 0)
        return FAIL(error, ERROR_USAGE, "%s", rows_text(problems, 0, 0));
    if (!store->backend->text_check)
        return true;
    g_autoptr(Rows) limits = store_query(store, store->backend->text_check, NULL, error);
    if (limits && limits->count > 0)
        g_ptr_array_add(warnings, g_strdup(rows_text(limits, 0, 0)));
    return limits != NULL;
}

Store *store_open(const char *url, GError **error)
{
    g_autoptr(Store) store = store_new(url);
    bool current = false;
    if (!migrations_check(store, store->backend, &current, error))
        return NULL;
    if (!prepare(store, error))
        return NULL;
    if (!current && !migrations_apply(store, store->backend, error))
        return NULL;
    return g_steal_pointer(&store);
}

Store *store_open_if_current(const char *url, GError **error)
{
    const char *path = store_sqlite_path(url);
    if (path && access(path, F_OK) != 0)
        return NULL;
    g_autoptr(Store) store = store_new(url);
    bool current = false;
    return migrations_check(store, store->backend, &current, error) && current ? g_steal_pointer(&store) : NULL;
}

void store_close(Store *store)
{
    if (!store)
        return;
    g_clear_pointer(&store->session, store->backend->close);
    g_hash_table_unref(store->leases);
    g_mutex_clear(&store->mutex);
    g_free(store->url);
    g_free(store);
}
