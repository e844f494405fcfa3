#include "service/history/migrations.h"

#include "common/clock.h"
#include "common/names.h"
#include "common/units.h"

#include <gio/gio.h>
#include <inttypes.h>

#define FOLDER "/odsrecon/schema/"

enum { FIRST_VERSION_WITH_ACTIONS = 11 };

static char **list_migrations(void)
{
    char **names = g_resources_enumerate_children(FOLDER, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    qsort(names, g_strv_length(names), sizeof *names, name_compare_indirect);
    return names;
}

static int64_t version_of(const char *name)
{
    return g_ascii_strtoll(name, NULL, 10);
}

static bool read_version(Store *store, int64_t *version, GError **error)
{
    g_autoptr(Rows) rows = store_query(store, "SELECT MAX(version) FROM schema_versions", NULL, error);
    *version = rows ? rows_int(rows, 0, 0) : 0;
    return rows != NULL;
}

bool migrations_check(Store *store, const StoreBackend *backend, bool *current, GError **error)
{
    g_auto(GStrv) names = list_migrations();
    int64_t known = version_of(names[g_strv_length(names) - 1]);
    int64_t version = 0;
    g_autoptr(Rows) exists = store_query(store, backend->has_versions, NULL, error);
    if (!exists)
        return false;
    if (exists->count > 0 && !read_version(store, &version, error))
        return false;
    *current = version == known;
    return version <= known || FAIL(error, ERROR_USAGE,
                                    "the history is from a newer release (its schema is version %" PRId64
                                    "; this release knows %" PRId64 "): upgrade odsrecon",
                                    version, known);
}

static void append_migration(GString *script, const char *name)
{
    g_autofree char *path = g_strconcat(FOLDER, name, NULL);
    g_autoptr(GBytes) bytes = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    g_autofree char *now = instant_text(clock_now());
    g_string_append_printf(script,
                           "%s\nINSERT INTO schema_versions (version, applied_at) VALUES (%" PRId64 ", '%s');\n",
                           (const char *)g_bytes_get_data(bytes, NULL), version_of(name), now);
}

static void translate(GString *script, const StoreBackend *backend)
{
    g_string_replace(script, "BIGSERIAL PRIMARY KEY", backend->serial_key, 0);
    if (backend->replaces_views)
        return;
    g_autoptr(GRegex) view = g_regex_new("CREATE OR REPLACE VIEW (\\w+)", 0, 0, NULL);
    g_autofree char *text =
        g_regex_replace(view, script->str, -1, 0, "DROP VIEW IF EXISTS \\1; CREATE VIEW \\1", 0, NULL);
    g_string_assign(script, text);
}

/*
 * Whoever may read or write `acceptances` may do the same to `actions`, so that the upgrade stops nobody's `accept` or
 * `tick`. A DO block in the migration would leave PL/pgSQL's settings behind on a pooler's session.
 */
static bool grant_actions(Store *store, GError **error)
{
    g_autoptr(Rows) grants = store_query(
        store,
        "SELECT format('GRANT %s ON actions TO %s;', privilege_type, account) || CASE privilege_type"
        "  WHEN 'INSERT' THEN format('GRANT USAGE ON SEQUENCE actions_id_seq TO %s;', account) ELSE '' END"
        " FROM (SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS account"
        "  FROM pg_class, aclexplode(COALESCE(relacl, acldefault('r', relowner)))"
        "  WHERE oid = 'acceptances'::regclass) held",
        NULL, error);
    for (size_t row = 0; grants && row < grants->count; row++)
        if (!store_script(store, rows_text(grants, row, 0), error))
            return false;
    return grants != NULL;
}

/* The version is read again, since another process may have migrated while this one waited. */
static bool apply_pending(Store *store, void *context, GError **error)
{
    const StoreBackend *backend = context;
    int64_t version = 0;
    if (!store_run(store,
                   "CREATE TABLE IF NOT EXISTS schema_versions "
                   "(version INTEGER PRIMARY KEY, applied_at TIMESTAMPTZ)",
                   NULL, error))
        return false;
    if (!read_version(store, &version, error))
        return false;
    g_auto(GStrv) names = list_migrations();
    g_autoptr(GString) script = g_string_new(NULL);
    for (char **name = names; *name; name++)
        if (version_of(*name) > version)
            append_migration(script, *name);
    translate(script, backend);
    if (script->len > 0 && !store_script(store, script->str, error))
        return false;
    const bool gains_actions = version > 0 && version < FIRST_VERSION_WITH_ACTIONS;
    return gains_actions && backend->has_accounts ? grant_actions(store, error) : true;
}

bool migrations_apply(Store *store, const StoreBackend *backend, GError **error)
{
    return store_transact(store, apply_pending, (void *)backend, error);
}
