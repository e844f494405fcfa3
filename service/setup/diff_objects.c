#include "service/setup/diff_objects.h"

#include "checks/plan/table_identity.h"
#include "common/names.h"
#include "service/config/tables.h"

typedef struct {
    const DiffRequest *diff;
    bool shares_catalog;
} DiffScope;

/* `wanted` is [SCHEMA.]GLOB[=TARGET]. */
static bool is_named(const char *wanted, const char *schema, bool is_own_schema, const char *name)
{
    g_autofree char *source = g_strndup(wanted, strcspn(wanted, "="));
    g_autofree char *its_schema = NULL;
    g_autofree char *glob = NULL;
    name_split(source, &its_schema, &glob);
    return (its_schema ? name_equal_any_case(its_schema, schema) : is_own_schema) && name_matches(glob, name);
}

static ObjectScope scope_of(const void *context, const char *schema, bool is_own_schema, const char *name)
{
    const DiffScope *scope = context;
    if (table_is_ignored(scope->diff->ignored, is_own_schema ? NULL : schema, name))
        return SCOPE_IGNORED;
    for (char *const *wanted = scope->diff->wanted; *wanted; wanted++)
        if (is_named(*wanted, schema, is_own_schema, name))
            return SCOPE_WANTED;
    /* As with tables, another schema of the same database would be compared with itself. */
    return !*scope->diff->wanted && (is_own_schema || !scope->shares_catalog) ? SCOPE_WANTED : SCOPE_NOT_ASKED_FOR;
}

void diff_objects_run(const DiffRequest *diff, const TableSpec *common, const GPtrArray *pairs, GPtrArray *notes)
{
    DiffScope scope = {.diff = diff};
    /* In doubt, no object may stand for itself. */
    if (!catalog_shared(common->sources->pdata[0], common->target, &scope.shares_catalog, NULL))
        scope.shares_catalog = true;
    const ObjectRequest request = {
        .common = common, .pairs = pairs, .shares_catalog = scope.shares_catalog, .scope = scope_of, .context = &scope};
    g_autoptr(GError) error = NULL;
    diff->objects->broke_off = !object_diff(&request, diff->objects->results, notes, &error);
}
