/*
 * A caller reserves a place at the connection's server (see server.h), and then reuses an idle session or opens one. A
 * session on which a statement failed is closed, not reused. db_pool_run() retries transient failures with exponential
 * backoff.
 *
 * `lock` guards the cached failure, the listings, the probe's report, the link's speed and the throttle, and is
 * never held while talking to the server.
 * `listing_lock` is held while tables are listed, so that only one thread does it. It is taken after a session, so
 * that its holder waits for no other table's query, and before `lock`. `probe_lock` is the same for the probe and
 * the link.
 */
#include "checks/db/pool.h"

#include "checks/db/link_speed.h"
#include "checks/db/server.h"
#include "common/interrupt.h"
#include "common/names.h"

enum { MAX_ATTEMPTS = 4 };
#define FIRST_RETRY_DELAY (100 * G_TIME_SPAN_MILLISECOND)

/* A slow failure to connect, or a refused login, is cached this long, so that every table does not repeat it. */
#define FAILURE_CACHE_TIME (30 * G_TIME_SPAN_SECOND)
#define SLOW_FAILURE (900 * G_TIME_SPAN_MILLISECOND)

#define PROBE_CACHE_TIME G_TIME_SPAN_HOUR
#define LINK_CACHE_TIME (10 * G_TIME_SPAN_MINUTE)

struct DbPool {
    ConnectionSpec spec;
    DbServer *server;
    GMutex lock;
    GError *failure;
    int64_t failure_until;
    int64_t throttled_until;

    GMutex listing_lock;
    GHashTable *listings; /* "t:SCHEMA" or "v:SCHEMA" to a GPtrArray of names */

    GMutex probe_lock;
    ProbeReport probe_report;
    int64_t probe_report_until;
    double link_speed;
    int64_t link_speed_until;
};

DbPool *db_pool_new(const ConnectionSpec *spec)
{
    DbPool *pool = g_new0(DbPool, 1);
    pool->spec = *spec;
    pool->server = db_server_join(&pool->spec);
    pool->listings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return pool;
}

void db_pool_free(DbPool *pool)
{
    if (pool == NULL)
        return;
    db_server_leave(pool->server, &pool->spec);
    g_hash_table_unref(pool->listings);
    g_clear_error(&pool->failure);
    g_free(pool);
}

const ConnectionSpec *db_pool_spec(const DbPool *pool)
{
    return &pool->spec;
}

static GError *cached_failure(DbPool *pool)
{
    g_mutex_lock(&pool->lock);
    GError *failure = g_get_monotonic_time() < pool->failure_until ? g_error_copy(pool->failure) : NULL;
    g_mutex_unlock(&pool->lock);
    return failure;
}

static void cache_failure(DbPool *pool, const GError *failure)
{
    g_mutex_lock(&pool->lock);
    g_clear_error(&pool->failure);
    pool->failure = g_error_copy(failure);
    pool->failure_until = g_get_monotonic_time() + FAILURE_CACHE_TIME;
    g_mutex_unlock(&pool->lock);
}

static Db *open_session(DbPool *pool, GError **error)
{
    GError *failure = cached_failure(pool);
    if (failure != NULL) {
        g_propagate_error(error, failure);
        return NULL;
    }
    const int64_t started = g_get_monotonic_time();
    Db *db = db_open(&pool->spec, &failure);
    if (db != NULL) {
        db->server = pool->server;
        return db;
    }
    g_prefix_error(&failure, "connection '%s': ", pool->spec.name);
    error_set_connection(failure, pool->spec.name);
    if (error_is(failure, ERROR_USAGE) || g_get_monotonic_time() - started > SLOW_FAILURE)
        cache_failure(pool, failure);
    g_propagate_error(error, failure);
    return NULL;
}

static Db *acquire(DbPool *pool, bool wait, GError **error)
{
    Db *db = NULL;
    if (!db_server_reserve(pool->server, &pool->spec, wait, &db, error))
        return NULL;
    if (db == NULL)
        db = open_session(pool, error);
    if (db == NULL)
        db_server_release(pool->server, &pool->spec, NULL);
    return db;
}

Db *db_pool_acquire(DbPool *pool, GError **error)
{
    return acquire(pool, true, error);
}

Db *db_pool_try_acquire(DbPool *pool)
{
    return acquire(pool, false, NULL);
}

void db_pool_release(DbPool *pool, Db *db)
{
    if (db == NULL)
        return;
    if (db->broken)
        g_clear_pointer(&db, db_close);
    db_server_release(pool->server, &pool->spec, db);
}

/* Whether to try again after attempt number `attempt` (from 1) failed. If so, it has waited, and cleared `*error`. */
static bool back_off(DbPool *pool, uint32_t attempt, GError **error)
{
    /* A server that becomes unreachable after a transient failure may be restarting. */
    const bool retryable = error_is(*error, ERROR_TRANSIENT) || (attempt > 1 && error_is(*error, ERROR_UNREACHABLE));
    if (!retryable || attempt >= MAX_ATTEMPTS)
        return false;
    g_info("%s: trying again after: %s", pool->spec.name, (*error)->message);
    g_clear_error(error);
    /* Whatever broke one session, such as a restart, has usually broken the idle ones too. */
    db_server_close_idle(pool->server, &pool->spec);
    return interrupt_sleep(FIRST_RETRY_DELAY << (2 * (attempt - 1)), error);
}

bool db_pool_run(DbPool *pool, SessionWork work, void *context, GError **error)
{
    GError *failure = NULL;
    uint32_t attempt = 0;
    do {
        Db *db = db_pool_acquire(pool, &failure);
        if (db == NULL)
            continue;
        const bool ok = work(db, context, &failure);
        db_pool_release(pool, db);
        if (ok)
            return true;
    } while (back_off(pool, ++attempt, &failure));
    g_propagate_error(error, failure);
    return false;
}

typedef struct {
    DbPool *pool;
    const char *key;
    const char *schema;
    bool views;
    bool of_schemas; /* it lists those, and no tables */
    GPtrArray *names;
} TableListing;

static bool find_cached(TableListing *listing)
{
    g_mutex_lock(&listing->pool->lock);
    GPtrArray *names = g_hash_table_lookup(listing->pool->listings, listing->key);
    listing->names = names != NULL ? g_ptr_array_ref(names) : NULL;
    g_mutex_unlock(&listing->pool->lock);
    return names != NULL;
}

static bool read_names(Db *db, const TableListing *listing, GPtrArray *names, GError **error)
{
    if (!listing->of_schemas)
        return db->dialect->list_tables(db, listing->schema, listing->views, names, error);
    return db->dialect->all_schemas != NULL ? db_fetch_column(db, db->dialect->all_schemas, names, error) : true;
}

static bool list_and_cache(Db *db, TableListing *listing, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!read_names(db, listing, names, error))
        return false;
    g_ptr_array_sort(names, name_compare_indirect);
    g_mutex_lock(&listing->pool->lock);
    g_hash_table_insert(listing->pool->listings, g_strdup(listing->key), g_ptr_array_ref(names));
    g_mutex_unlock(&listing->pool->lock);
    listing->names = g_steal_pointer(&names);
    return true;
}

static bool list_tables(Db *db, void *context, GError **error)
{
    TableListing *listing = context;
    g_mutex_lock(&listing->pool->listing_lock);
    bool listed = find_cached(listing);
    if (!listed)
        listed = list_and_cache(db, listing, error);
    g_mutex_unlock(&listing->pool->listing_lock);
    return listed;
}

GPtrArray *db_pool_tables(DbPool *pool, const char *schema, bool views, GError **error)
{
    g_autofree char *key = g_strconcat(views ? "v:" : "t:", schema, NULL);
    TableListing listing = {.pool = pool, .key = key, .schema = schema, .views = views};
    if (find_cached(&listing))
        return listing.names;
    return db_pool_run(pool, list_tables, &listing, error) ? listing.names : NULL;
}

GPtrArray *db_pool_schemas(DbPool *pool, GError **error)
{
    TableListing listing = {.pool = pool, .key = "schemas", .of_schemas = true};
    if (find_cached(&listing))
        return listing.names;
    return db_pool_run(pool, list_tables, &listing, error) ? listing.names : NULL;
}

void db_pool_forget_tables(DbPool *pool)
{
    g_mutex_lock(&pool->listing_lock);
    g_mutex_lock(&pool->lock);
    g_hash_table_remove_all(pool->listings);
    g_mutex_unlock(&pool->lock);
    g_mutex_unlock(&pool->listing_lock);
}

typedef struct {
    DbPool *pool;
    SessionProbe probe;
    ProbeReport *report;
} ProbeRequest;

static bool find_cached_report(const ProbeRequest *request)
{
    DbPool *pool = request->pool;
    g_mutex_lock(&pool->lock);
    const bool found = g_get_monotonic_time() < pool->probe_report_until;
    if (found)
        *request->report = pool->probe_report;
    g_mutex_unlock(&pool->lock);
    return found;
}

static bool probe_and_cache(Db *db, const ProbeRequest *request, GError **error)
{
    DbPool *pool = request->pool;
    if (!request->probe(db, request->report, error))
        return false;
    g_mutex_lock(&pool->lock);
    pool->probe_report = *request->report;
    pool->probe_report_until = g_get_monotonic_time() + PROBE_CACHE_TIME;
    g_mutex_unlock(&pool->lock);
    return true;
}

static bool probe_once(Db *db, void *context, GError **error)
{
    const ProbeRequest *request = context;
    g_mutex_lock(&request->pool->probe_lock);
    bool probed = find_cached_report(request);
    if (!probed)
        probed = probe_and_cache(db, request, error);
    g_mutex_unlock(&request->pool->probe_lock);
    return probed;
}

bool db_pool_probe_report(DbPool *pool, SessionProbe probe, ProbeReport *report, GError **error)
{
    ProbeRequest request = {.pool = pool, .probe = probe, .report = report};
    if (find_cached_report(&request))
        return true;
    return db_pool_run(pool, probe_once, &request, error);
}

typedef struct {
    DbPool *pool;
    double speed;
} LinkRequest;

static bool find_cached_speed(LinkRequest *request)
{
    DbPool *pool = request->pool;
    g_mutex_lock(&pool->lock);
    const bool found = g_get_monotonic_time() < pool->link_speed_until;
    request->speed = pool->link_speed;
    g_mutex_unlock(&pool->lock);
    return found;
}

static bool measure_and_cache(Db *db, LinkRequest *request, GError **error)
{
    DbPool *pool = request->pool;
    if (!link_speed_measure(db, &request->speed, error))
        return false;
    g_mutex_lock(&pool->lock);
    pool->link_speed = request->speed;
    pool->link_speed_until = g_get_monotonic_time() + LINK_CACHE_TIME;
    g_mutex_unlock(&pool->lock);
    return true;
}

static bool measure_once(Db *db, void *context, GError **error)
{
    LinkRequest *request = context;
    g_mutex_lock(&request->pool->probe_lock);
    bool measured = find_cached_speed(request);
    if (!measured)
        measured = measure_and_cache(db, request, error);
    g_mutex_unlock(&request->pool->probe_lock);
    return measured;
}

bool db_pool_link_speed(DbPool *pool, double *speed, GError **error)
{
    LinkRequest request = {.pool = pool};
    if (!find_cached_speed(&request) && !db_pool_run(pool, measure_once, &request, error))
        return false;
    *speed = request.speed;
    return true;
}

GTimeSpan db_pool_charge_rows(DbPool *pool, uint64_t rows)
{
    const uint64_t rate = pool->spec.max_rows_per_second;
    if (rate == 0)
        return 0;
    const int64_t now = g_get_monotonic_time();
    g_mutex_lock(&pool->lock);
    pool->throttled_until = MAX(pool->throttled_until, now) + (int64_t)(rows * G_USEC_PER_SEC / rate);
    const GTimeSpan pause = pool->throttled_until - now;
    g_mutex_unlock(&pool->lock);
    return pause;
}
