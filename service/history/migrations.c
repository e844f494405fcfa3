#include "service/history/migrations.h"

#include "common/clock.h"

#include <gio/gio.h>
#include <inttypes.h>

#define FOLDER "/odsrecon/schema/"

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char **list_migrations(void)
{
    char **names = g_resources_enumerate_children(FOLDER, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    qsort(names, g_strv_length(names), sizeof *names, compare_names);
    return names;
}

static int64_t version_of(const char *name)
{
    return g_ascii_strtoll(name, NULL, 10);
}

static bool read_version(Store *store, const StoreBackend *backend, int64_t *version, GError **error)
{
    g_autoptr(Rows) exists = store_query(store, backend->has_versions, NULL, error);
    *version = 0;
    if (!exists || exists->count == 0)
        return exists != NULL;
    g_autoptr(Rows) rows = store_query(store, "SELECT MAX(version) FROM schema_versions", NULL, error);
    if (rows)
        *version = rows_int(rows, 0, 0);
    return rows != NULL;
}

bool migrations_check(Store *store, const StoreBackend *backend, bool *current, GError **error)
{
    g_auto(GStrv) names = list_migrations();
    int64_t known = version_of(names[g_strv_length(names) - 1]);
    int64_t version = 0;
    if (!read_version(store, backend, &version, error))
        return false;
    *current = version == known;
    return version <= known || FAIL(error, ERROR_USAGE,
                                    "the history is from a newer release (its schema is version %" PRId64
                                    "; this release knows %" PRId64 "): upgrade odsrecon",
                                    version, known);
}

static bool apply(Store *store, const StoreBackend *backend, const char *name, GError **error)
{
    g_autofree char *path = g_strconcat(FOLDER, name, NULL);
    g_autoptr(GBytes) bytes = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    g_autoptr(GString) sql = g_string_new(g_bytes_get_data(bytes, NULL));
    g_string_replace(sql, "BIGSERIAL PRIMARY KEY", backend->serial_key, 0);
    if (!store_script(store, sql->str, error))
        return false;
    return store_run(store, "INSERT INTO schema_versions (version, applied_at) VALUES (?, ?)",
                     ARGS(arg_int(version_of(name)), arg_time(clock_now())), error);
}

/* The version is read again, since another process may have migrated while this one waited. */
static bool apply_pending(Store *store, void *context, GError **error)
{
    const StoreBackend *backend = context;
    int64_t version = 0;
    if (!store_script(store,
                      "CREATE TABLE IF NOT EXISTS schema_versions "
                      "(version INTEGER PRIMARY KEY, applied_at TIMESTAMPTZ)",
                      error))
        return false;
    if (!read_version(store, backend, &version, error))
        return false;
    g_auto(GStrv) names = list_migrations();
    for (char **name = names; *name; name++)
        if (version_of(*name) > version && !apply(store, backend, *name, error))
            return false;
    return true;
}

bool migrations_apply(Store *store, const StoreBackend *backend, GError **error)
{
    return store_transact(store, apply_pending, (void *)backend, error);
}
