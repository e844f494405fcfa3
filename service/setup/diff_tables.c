#include "service/setup/diff_tables.h"

#include "common/names.h"
#include "service/config/tables.h"

#include <string.h>

static void add_table(DiffTables *tables, const TableSpec *common, const char *id, const char *name, const char *target)
{
    TableSpec spec = *common;
    spec.id = g_string_chunk_insert(tables->strings, id);
    spec.name = g_string_chunk_insert(tables->strings, name);
    if (target)
        spec.side[TARGET].table = target;
    g_array_append_val(tables->specs, spec);
}

static bool add_matches(DiffTables *tables, const TableSpec *common, const char *glob, const char *target,
                        char *const *ignored, GError **error)
{
    TableSpec spec = *common;
    const char *dot = strrchr(glob, '.');
    if (dot && !spec.side[SOURCE].table) {
        g_autofree char *naming = g_strdup_printf("%.*s.{name}", (int)(dot - glob), glob);
        spec.side[SOURCE].table = g_string_chunk_insert(tables->strings, naming);
        glob = dot + 1;
    }
    g_autoptr(GPtrArray) names =
        table_names_matching(spec.sources->pdata[0], spec.side[SOURCE].table, glob, ignored, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *name = name_quote_if_special(names->pdata[i]);
        add_table(tables, &spec, names->pdata[i], name, target);
    }
    return names != NULL;
}

static bool add_wanted(DiffTables *tables, const TableSpec *common, const char *wanted, char *const *ignored,
                       GError **error)
{
    const char *equals = strchr(wanted, '=');
    g_autofree char *name = g_strndup(wanted, equals ? (size_t)(equals - wanted) : strlen(wanted));
    const char *target = equals ? equals + 1 : NULL;
    if (!*name || (target && !*target) || !g_utf8_validate(wanted, -1, NULL))
        return FAIL(error, ERROR_USAGE, "\"%s\" is neither TABLE nor TABLE=TARGET_TABLE", wanted);

    /* A glob compared with one target table stands for the shards of that table. */
    if (name_is_glob(name) && target && !strstr(target, "{name}")) {
        TableSpec spec = *common;
        spec.side[SOURCE].table = g_string_chunk_insert(tables->strings, name);
        add_table(tables, &spec, name, target, target);
        return true;
    }
    if (!name_is_glob(name)) {
        add_table(tables, common, name, name, target);
        return true;
    }
    guint known = tables->specs->len;
    if (!add_matches(tables, common, name, target, ignored, error))
        return false;
    return tables->specs->len > known || FAIL(error, ERROR_USAGE, "no table of the source matches %s", name);
}

/* `alike` groups the target's tables by folded name. Removes from it the one that pairs with `name`. */
static void remove_paired(GHashTable *alike, const char *name)
{
    g_autofree char *folded = name_fold(name);
    GPtrArray *candidates = g_hash_table_lookup(alike, folded);
    const char *found = NULL;
    if (candidates && names_find(candidates, name, &found, NULL) && found)
        g_ptr_array_remove(candidates, (char *)found);
}

static bool find_target_only(DiffTables *tables, const TableSpec *common, char *const *ignored, GError **error)
{
    g_autoptr(GPtrArray) names = table_names_matching(common->target, common->side[TARGET].table, "*", ignored, error);
    if (!names)
        return false;
    g_autoptr(GHashTable) alike =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *folded = name_fold(names->pdata[i]);
        GPtrArray *group = g_hash_table_lookup(alike, folded);
        if (!group) {
            group = g_ptr_array_new();
            g_hash_table_insert(alike, g_steal_pointer(&folded), group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group, names->pdata[i]);
    }
    for (guint i = 0; i < tables->specs->len; i++)
        remove_paired(alike, g_array_index(tables->specs, TableSpec, i).id);
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *left = groups->pdata[i];
        for (guint j = 0; j < left->len; j++)
            g_ptr_array_add(tables->target_only, g_utf8_make_valid(left->pdata[j], -1));
    }
    return true;
}

static bool add_everything(DiffTables *tables, const TableSpec *common, char *const *ignored, GError **error)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        const SideSpec *spec = &common->side[side];
        if (spec->query || (spec->table && !strstr(spec->table, "{name}")))
            return FAIL(error, ERROR_USAGE, "--%s-%s stands for one table, so name that table after the URLs",
                        side_name(side), spec->query ? "query" : "table");
    }
    if (!add_matches(tables, common, "*", NULL, ignored, error))
        return false;
    if (!find_target_only(tables, common, ignored, error))
        return false;
    return tables->specs->len > 0 ||
           FAIL(error, ERROR_USAGE, "the source has no tables: does its URL name the right database?");
}

DiffTables *diff_tables_new(const TableSpec *common, char *const *wanted, char *const *ignored, GError **error)
{
    g_autoptr(DiffTables) tables = g_new0(DiffTables, 1);
    tables->specs = g_array_new(false, false, sizeof(TableSpec));
    tables->target_only = g_ptr_array_new_with_free_func(g_free);
    tables->strings = g_string_chunk_new(4096);
    if (!*wanted && !add_everything(tables, common, ignored, error))
        return NULL;
    for (; *wanted; wanted++)
        if (!add_wanted(tables, common, *wanted, ignored, error))
            return NULL;
    return g_steal_pointer(&tables);
}

void diff_tables_free(DiffTables *tables)
{
    if (!tables)
        return;
    g_array_unref(tables->specs);
    g_ptr_array_unref(tables->target_only);
    g_string_chunk_free(tables->strings);
    g_free(tables);
}
