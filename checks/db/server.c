/*
 * A place is held for each session that is in use, being opened or being closed. Idle sessions hold none, so nobody
 * waits for one: if the server is full, the one idle for longest is closed before another is opened.
 *
 * A server's lock is never held while talking to it. The registry's lock is taken first.
 */
#include "checks/db/server.h"

#include "checks/db/drivers.h"
#include "common/interrupt.h"
#include "common/url.h"
#include "common/work_owner.h"

#define INTERRUPT_POLL (100 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    const ConnectionSpec *spec;
    const void *owner;
} SessionPlace;

struct DbServer {
    char *address;
    GMutex lock;
    GCond changed;
    GPtrArray *specs;
    uint32_t max_sessions;
    GArray *places; /* SessionPlace */
    GQueue waiting; /* the SessionPlace that each waiting thread wants */
    GQueue idle;    /* Db, the most recently used first */
};

static GMutex registry_lock;
static GSList *servers;

char *db_server_address(const char *host, const char *port, int32_t default_port)
{
    static const char *const this_machine[] = {"", "127.0.0.1", "::1", NULL};
    g_autofree char *name = g_ascii_strdown(host != NULL ? host : "", -1);
    const bool local = *name == '/' || g_strv_contains(this_machine, name);
    const int64_t number = port != NULL ? g_ascii_strtoll(port, NULL, 10) : 0;
    return g_strdup_printf("%s:%" G_GINT64_FORMAT, local ? "localhost" : name, number > 0 ? number : default_port);
}

char *db_server_address_of_url(const char *url, int32_t default_port)
{
    g_autoptr(Url) parsed = url_parse(url, NULL, NULL);
    if (parsed == NULL)
        return NULL;
    const char *host = url_option(parsed, "host");
    return db_server_address(host != NULL ? host : parsed->host, url_option(parsed, "port"),
                             parsed->port != 0 ? parsed->port : default_port);
}

static char *address_of(const ConnectionSpec *spec)
{
    const Driver *driver = driver_for_url(spec->url, NULL);
    char *address = driver != NULL && driver->server_address != NULL ? driver->server_address(spec->url) : NULL;
    return address != NULL ? address : g_strdup(spec->url);
}

static uint32_t two_largest_limits(const GPtrArray *specs)
{
    uint32_t largest = 0;
    uint32_t second = 0;
    for (guint i = 0; i < specs->len; i++) {
        const uint32_t limit = ((const ConnectionSpec *)specs->pdata[i])->max_connections;
        second = MAX(second, MIN(largest, limit));
        largest = MAX(largest, limit);
    }
    return largest + second;
}

static DbServer *find_or_add(const char *address)
{
    for (const GSList *item = servers; item != NULL; item = item->next)
        if (strcmp(((const DbServer *)item->data)->address, address) == 0)
            return item->data;
    DbServer *server = g_new(DbServer, 1);
    *server = (DbServer){.address = g_strdup(address),
                         .specs = g_ptr_array_new(),
                         .places = g_array_new(FALSE, FALSE, sizeof(SessionPlace))};
    servers = g_slist_prepend(servers, server);
    return server;
}

DbServer *db_server_join(const ConnectionSpec *spec)
{
    g_autofree char *address = address_of(spec);
    g_mutex_lock(&registry_lock);
    DbServer *server = find_or_add(address);
    g_mutex_lock(&server->lock);
    g_ptr_array_add(server->specs, (gpointer)spec);
    server->max_sessions = two_largest_limits(server->specs);
    g_mutex_unlock(&server->lock);
    g_mutex_unlock(&registry_lock);
    return server;
}

void db_server_leave(DbServer *server, const ConnectionSpec *spec)
{
    db_server_close_idle(server, spec);
    g_mutex_lock(&registry_lock);
    g_mutex_lock(&server->lock);
    g_ptr_array_remove_fast(server->specs, (gpointer)spec);
    server->max_sessions = two_largest_limits(server->specs);
    g_mutex_unlock(&server->lock);
    if (server->specs->len == 0) {
        servers = g_slist_remove(servers, server);
        g_ptr_array_unref(server->specs);
        g_array_unref(server->places);
        g_free(server->address);
        g_free(server);
    }
    g_mutex_unlock(&registry_lock);
}

/*
 * Counts the places of `spec`, or of all if that is NULL. An owner that has one may not take the last, so that a table
 * whose queries hang leaves a session to the others.
 */
static bool has_room(const DbServer *server, const ConnectionSpec *spec, const void *owner, uint32_t limit)
{
    uint32_t taken = 0;
    bool has_one = false;
    for (guint i = 0; i < server->places->len; i++) {
        const SessionPlace *place = &g_array_index(server->places, SessionPlace, i);
        if (spec != NULL && place->spec != spec)
            continue;
        taken++;
        has_one = has_one || (owner != NULL && place->owner == owner);
    }
    return taken + (has_one ? 1 : 0) < limit;
}

/* Whether `wanted` is the first waiting place for which there is room. */
static bool is_next(const DbServer *server, const SessionPlace *wanted)
{
    for (const GList *item = server->waiting.head; item != NULL; item = item->next) {
        const SessionPlace *place = item->data;
        if (has_room(server, place->spec, place->owner, place->spec->max_connections) &&
            has_room(server, NULL, place->owner, server->max_sessions))
            return place == wanted;
    }
    return false;
}

static bool wait_for_turn(DbServer *server, const SessionPlace *wanted, bool wait, GError **error)
{
    while (interrupt_sleep(0, error)) {
        if (is_next(server, wanted))
            return true;
        if (!wait)
            return false;
        g_cond_wait_until(&server->changed, &server->lock, g_get_monotonic_time() + INTERRUPT_POLL);
    }
    return false;
}

static Db *take_idle(DbServer *server, const ConnectionSpec *spec)
{
    for (GList *item = server->idle.head; item != NULL; item = item->next) {
        Db *db = item->data;
        if (db->spec == spec) {
            g_queue_delete_link(&server->idle, item);
            return db;
        }
    }
    return NULL;
}

bool db_server_reserve(DbServer *server, const ConnectionSpec *spec, bool wait, Db **idle, GError **error)
{
    SessionPlace wanted = {.spec = spec, .owner = work_owner()};
    Db *evicted = NULL;
    g_mutex_lock(&server->lock);
    g_queue_push_tail(&server->waiting, &wanted);
    const bool reserved = wait_for_turn(server, &wanted, wait, error);
    g_queue_remove(&server->waiting, &wanted);
    if (reserved) {
        g_array_append_val(server->places, wanted);
        *idle = take_idle(server, spec);
        if (server->places->len + server->idle.length > server->max_sessions)
            evicted = g_queue_pop_tail(&server->idle);
    }
    g_cond_broadcast(&server->changed);
    g_mutex_unlock(&server->lock);
    db_close(evicted);
    return reserved;
}

void db_server_release(DbServer *server, const ConnectionSpec *spec, Db *idle)
{
    g_mutex_lock(&server->lock);
    for (guint i = 0; i < server->places->len; i++) {
        const SessionPlace *place = &g_array_index(server->places, SessionPlace, i);
        if (place->spec == spec && place->owner == work_owner()) {
            g_array_remove_index_fast(server->places, i);
            break;
        }
    }
    if (idle != NULL)
        g_queue_push_head(&server->idle, idle);
    g_cond_broadcast(&server->changed);
    g_mutex_unlock(&server->lock);
}

void db_server_close_idle(DbServer *server, const ConnectionSpec *spec)
{
    const SessionPlace closing = {.spec = spec, .owner = work_owner()};
    for (;;) {
        g_mutex_lock(&server->lock);
        Db *db = take_idle(server, spec);
        if (db != NULL)
            g_array_append_val(server->places, closing);
        g_mutex_unlock(&server->lock);
        if (db == NULL)
            return;
        db_close(db);
        db_server_release(server, spec, NULL);
    }
}
