#include "checks/db/pool.h"

#include "common/interrupt.h"

enum { MAX_ATTEMPTS = 4 };
#define FIRST_RETRY_DELAY (100 * G_TIME_SPAN_MILLISECOND)
#define WAIT_SLICE (100 * G_TIME_SPAN_MILLISECOND)

/* A slow failure to connect, or a refused login, stands this long, so that a thousand tables do not each repeat it. */
#define FAILURE_MEMORY (30 * G_TIME_SPAN_SECOND)
#define SLOW_FAILURE (900 * G_TIME_SPAN_MILLISECOND)

struct DbPool {
    ConnectionSpec spec;
    GMutex lock;
    GCond released;
    GQueue idle;
    uint32_t sessions; /* idle, in use or being opened */
    const Dialect *dialect;
    GError *failure;
    int64_t failure_until;
    int64_t rows_paid_until;

    GMutex listing_lock;
    GHashTable *listings; /* "t:SCHEMA" or "v:SCHEMA" to a GPtrArray of names */
};

DbPool *db_pool_new(const ConnectionSpec *spec)
{
    DbPool *connection = g_new0(DbPool, 1);
    connection->spec = *spec;
    connection->listings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return connection;
}

void db_pool_free(DbPool *connection)
{
    if (connection == NULL)
        return;
    g_queue_clear_full(&connection->idle, (GDestroyNotify)db_close);
    g_hash_table_unref(connection->listings);
    g_clear_error(&connection->failure);
    g_free(connection);
}

const ConnectionSpec *db_pool_spec(const DbPool *connection)
{
    return &connection->spec;
}

const Dialect *connection_dialect(DbPool *connection)
{
    g_mutex_lock(&connection->lock);
    const Dialect *dialect = connection->dialect;
    g_mutex_unlock(&connection->lock);
    return dialect;
}

/* Called and left with the lock held. */
static Db *open_session(DbPool *connection, GError **error)
{
    const int64_t started = g_get_monotonic_time();
    if (started < connection->failure_until) {
        g_propagate_error(error, g_error_copy(connection->failure));
        return NULL;
    }
    connection->sessions++;
    g_mutex_unlock(&connection->lock);
    GError *failure = NULL;
    Db *db = db_open(&connection->spec, &failure);
    g_mutex_lock(&connection->lock);
    if (db != NULL) {
        connection->dialect = db->dialect;
        return db;
    }
    connection->sessions--;
    g_cond_broadcast(&connection->released);
    g_prefix_error(&failure, CONNECTION_FAILURE_PREFIX, connection->spec.name);
    if (error_is(failure, ERROR_USAGE) || g_get_monotonic_time() - started > SLOW_FAILURE) {
        g_clear_error(&connection->failure);
        connection->failure = g_error_copy(failure);
        connection->failure_until = g_get_monotonic_time() + FAILURE_MEMORY;
    }
    g_propagate_error(error, failure);
    return NULL;
}

static Db *acquire(DbPool *connection, bool wait, GError **error)
{
    Db *db = NULL;
    g_mutex_lock(&connection->lock);
    while (interrupt_sleep(0, error) && (db = g_queue_pop_head(&connection->idle)) == NULL) {
        if (connection->sessions < connection->spec.max_connections) {
            db = open_session(connection, error);
            break;
        }
        if (!wait)
            break;
        g_cond_wait_until(&connection->released, &connection->lock, g_get_monotonic_time() + WAIT_SLICE);
    }
    g_mutex_unlock(&connection->lock);
    return db;
}

Db *db_pool_acquire(DbPool *connection, GError **error)
{
    return acquire(connection, true, error);
}

Db *db_pool_try_acquire(DbPool *connection)
{
    return acquire(connection, false, NULL);
}

void db_pool_release(DbPool *connection, Db *db)
{
    if (db == NULL)
        return;
    if (db->broken)
        g_clear_pointer(&db, db_close);
    g_mutex_lock(&connection->lock);
    if (db != NULL)
        g_queue_push_head(&connection->idle, db);
    else
        connection->sessions--;
    g_cond_broadcast(&connection->released);
    g_mutex_unlock(&connection->lock);
}

/* What ended one session has usually ended the idle ones too. */
static void close_idle_sessions(DbPool *connection)
{
    g_mutex_lock(&connection->lock);
    GQueue idle = connection->idle;
    g_queue_init(&connection->idle);
    g_mutex_unlock(&connection->lock);
    for (Db *db = NULL; (db = g_queue_pop_head(&idle)) != NULL;) {
        db->broken = true;
        db_pool_release(connection, db);
    }
}

bool db_pool_should_retry(DbPool *connection, uint32_t attempt, GError **error)
{
    /* A server that was there a moment ago may be restarting. */
    const bool may_pass = error_is(*error, ERROR_TRANSIENT) || (attempt > 1 && error_is(*error, ERROR_UNREACHABLE));
    if (!may_pass || attempt >= MAX_ATTEMPTS)
        return false;
    g_info("%s: trying again after: %s", connection->spec.name, (*error)->message);
    g_clear_error(error);
    close_idle_sessions(connection);
    return interrupt_sleep(FIRST_RETRY_DELAY << (2 * (attempt - 1)), error);
}

bool db_pool_run(DbPool *connection, SessionWork work, void *context, GError **error)
{
    GError *failure = NULL;
    uint32_t attempt = 0;
    do {
        Db *db = db_pool_acquire(connection, &failure);
        const bool ok = db != NULL && work(db, context, &failure);
        db_pool_release(connection, db);
        if (ok)
            return true;
    } while (db_pool_should_retry(connection, ++attempt, &failure));
    g_propagate_error(error, failure);
    return false;
}

typedef struct {
    const char *schema;
    bool views;
    GPtrArray *names;
} Listing;

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool list_tables(Db *db, void *context, GError **error)
{
    const Listing *listing = context;
    g_ptr_array_set_size(listing->names, 0);
    if (!db->dialect->list_tables(db, listing->schema, listing->views, listing->names, error))
        return false;
    g_ptr_array_sort(listing->names, compare_names);
    return true;
}

GPtrArray *db_pool_tables(DbPool *connection, const char *schema, bool views, GError **error)
{
    g_autofree char *key = g_strconcat(views ? "v:" : "t:", schema, NULL);
    g_mutex_lock(&connection->listing_lock);
    GPtrArray *names = g_hash_table_lookup(connection->listings, key);
    if (names == NULL) {
        names = g_ptr_array_new_with_free_func(g_free);
        if (db_pool_run(connection, list_tables, &(Listing){schema, views, names}, error))
            g_hash_table_insert(connection->listings, g_steal_pointer(&key), names);
        else
            g_clear_pointer(&names, g_ptr_array_unref);
    }
    if (names != NULL)
        g_ptr_array_ref(names);
    g_mutex_unlock(&connection->listing_lock);
    return names;
}

void db_pool_forget_tables(DbPool *connection)
{
    g_mutex_lock(&connection->listing_lock);
    g_hash_table_remove_all(connection->listings);
    g_mutex_unlock(&connection->listing_lock);
}

GTimeSpan db_pool_charge_rows(DbPool *connection, uint64_t rows)
{
    const uint64_t rate = connection->spec.max_rows_per_second;
    if (rate == 0)
        return 0;
    const int64_t now = g_get_monotonic_time();
    g_mutex_lock(&connection->lock);
    connection->rows_paid_until = MAX(connection->rows_paid_until, now) + (int64_t)(rows * G_USEC_PER_SEC / rate);
    const GTimeSpan rest = connection->rows_paid_until - now;
    g_mutex_unlock(&connection->lock);
    return rest;
}
