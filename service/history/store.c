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
    const char *sql; /* NULL to begin a transaction */
    const Arg *args;
    Rows *rows;      /* NULL for a script */
    bool *taken;     /* not NULL for a lease, whose name is `sql` */
    bool repeatable; /* it changes nothing, so a lost session is no reason to fail */
} BackendCall;

static bool call_backend(Store *store, const BackendCall *call, GError **error)
{
    static const Arg no_args[] = {{.kind = ARG_END}};
    if (!call->sql)
        return store->backend->begin(store->session, error);
    if (call->taken)
        return store->backend->lease(store->session, lease_number(call->sql), call->taken, error);
    if (call->rows)
        return store->backend->query(store->session, call->sql, call->args ? call->args : no_args, call->rows, error);
    return store->backend->script(store->session, call->sql, error);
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

Rows *store_query(Store *store, const char *sql, const Arg *args, GError **error)
{
    Rows *rows = g_new0(Rows, 1);
    rows->cells = g_ptr_array_new_with_free_func(g_free);
    BackendCall call = {
        .sql = sql, .args = args, .rows = rows, .repeatable = g_ascii_strncasecmp(sql, "SELECT", 6) == 0};
    lock_store(store);
    if (unlock_store(store, call_session(store, &call, error), error))
        return rows;
    rows_free(rows);
    return NULL;
}

bool store_run(Store *store, const char *sql, const Arg *args, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, sql, args, error);
    return rows != NULL;
}

bool store_script(Store *store, const char *sql, GError **error)
{
    lock_store(store);
    return unlock_store(store, call_session(store, &(BackendCall){.sql = sql}, error), error);
}

bool store_transact(Store *store, StoreWork work, void *context, GError **error)
{
    if (in_transaction(store))
        return work(store, context, error);
    lock_store(store);
    if (!call_session(store, &(BackendCall){.repeatable = true}, error)) {
        if (store->session)
            store->backend->script(store->session, "ROLLBACK", NULL);
        return unlock_store(store, false, error);
    }
    store->transacting = g_thread_self();
    bool committed = false;
    if (work(store, context, error))
        committed = store_script(store, "COMMIT", error);
    if (!committed && store->session)
        store->backend->script(store->session, "ROLLBACK", NULL);
    store->transacting = NULL;
    g_mutex_unlock(&store->mutex);
    return committed;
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
        asked = call_session(store, &(BackendCall){.sql = name, .taken = taken, .repeatable = true}, error);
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
