#include "service/reports/trend/selection.h"

#include "common/names.h"

static bool matches(const char *pattern, const char *name)
{
    return name && (g_str_equal(pattern, name) || name_matches(pattern, name));
}

static bool passes(char *const *patterns, const char *name)
{
    for (char *const *pattern = patterns; pattern && *pattern; pattern++)
        if (matches(*pattern, name))
            return true;
    return !patterns;
}

/* The first pattern that matches none of the names, or NULL. */
static const char *find_unmatched(char *const *patterns, const GPtrArray *names)
{
    for (char *const *pattern = patterns; pattern && *pattern; pattern++) {
        bool matched = false;
        for (guint i = 0; i < names->len && !matched; i++)
            matched = matches(*pattern, names->pdata[i]);
        if (!matched)
            return *pattern;
    }
    return NULL;
}

static bool check_filter(const Trend *trend, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (guint i = 0; i < trend->tables->len; i++) {
        const TableTrend *table = trend->tables->pdata[i];
        g_ptr_array_add(ids, (char *)table->id);
        if (table->owner)
            g_ptr_array_add(owners, (char *)table->owner);
    }
    const char *id = find_unmatched(trend->filter.tables, ids);
    const char *owner = find_unmatched(trend->filter.owners, owners);
    if (!id && !owner)
        return true;
    g_autofree char *suggestion = id ? settings_suggest(ids, id) : settings_suggest(owners, owner);
    if (id)
        return FAIL(error, ERROR_USAGE, "--tables: no table of %s or of the history matches %s%s", trend->config->path,
                    id, suggestion);
    return FAIL(error, ERROR_USAGE, "--owner: no table has the owner %s%s", owner, suggestion);
}

bool trend_select(Trend *trend, GError **error)
{
    if (!trend_is_filtered(trend))
        return true;
    if (!check_filter(trend, error))
        return false;
    for (guint i = trend->tables->len; i-- > 0;) {
        const TableTrend *table = trend->tables->pdata[i];
        if (passes(trend->filter.tables, table->id) && passes(trend->filter.owners, table->owner))
            continue;
        g_hash_table_remove(trend->by_id, table->id);
        g_ptr_array_remove_index_fast(trend->tables, i);
    }
    return trend->tables->len > 0 ||
           FAIL(error, ERROR_USAGE, "--owner: none of the tables that --tables names has such an owner");
}
