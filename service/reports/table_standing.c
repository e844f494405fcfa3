#include "service/reports/table_standing.h"

#include "common/names.h"
#include "service/history/watched_tables.h"

/* Borrowed: those of the config, and then those of the history. */
static GPtrArray *known_ids(const TableSet *set, const Rows *watched)
{
    GPtrArray *ids = g_ptr_array_new();
    for (guint i = 0; i < set->tables->len; i++)
        g_ptr_array_add(ids, (char *)((const TableConfig *)set->tables->pdata[i])->spec.id);
    for (guint i = 0; i < set->config->broken->len; i++)
        g_ptr_array_add(ids, (char *)((const BrokenEntry *)set->config->broken->pdata[i])->subject);
    for (size_t row = 0; row < watched->count; row++)
        g_ptr_array_add(ids, (char *)rows_text(watched, row, 0));
    return ids;
}

static const char *find_spelling(const GPtrArray *ids, const char *id)
{
    const char *alike = NULL;
    for (guint i = 0; i < ids->len; i++) {
        if (g_str_equal(ids->pdata[i], id))
            return ids->pdata[i];
        if (!alike && g_ascii_strcasecmp(ids->pdata[i], id) == 0)
            alike = ids->pdata[i];
    }
    return alike;
}

static const BrokenEntry *find_broken(TableSet *set, const char *id)
{
    for (guint i = 0; i < set->config->broken->len; i++) {
        const BrokenEntry *broken = set->config->broken->pdata[i];
        if (g_str_equal(broken->subject, id))
            return broken;
    }
    return table_set_broken_entry(set, id);
}

static char *known_spelling(const TableSet *set, Store *store, const char *id, GError **error)
{
    const TableConfig *named = table_set_get(set, id);
    if (named)
        return g_strdup(named->spec.id);
    g_autoptr(Rows) watched = watched_list(store, error);
    if (!watched)
        return NULL;
    g_autoptr(GPtrArray) ids = known_ids(set, watched);
    const char *spelling = find_spelling(ids, id);
    if (spelling)
        return g_strdup(spelling);
    g_autofree char *suggestion = settings_suggest(ids, id);
    error_set(error, ERROR_USAGE, "neither the config nor the history has a table %s%s", id, suggestion);
    return NULL;
}

TableStanding *table_standing_find(const Config *config, Store *store, const char *id, GError **error)
{
    g_autoptr(TableStanding) standing = g_new0(TableStanding, 1);
    standing->set = table_set_new(config);
    standing->id = known_spelling(standing->set, store, id, error);
    if (!standing->id)
        return NULL;
    const TableConfig *table = table_set_find(standing->set, config, standing->id, NULL);
    if (table && g_str_equal(table->spec.id, standing->id))
        standing->table = table;
    else
        standing->broken = find_broken(standing->set, standing->id);
    return g_steal_pointer(&standing);
}

const TableSpec *table_standing_masks(const TableStanding *standing)
{
    if (standing->table)
        return &standing->table->spec;
    return standing->broken ? &standing->broken->table.spec : NULL;
}

void table_standing_free(TableStanding *standing)
{
    if (!standing)
        return;
    g_free(standing->id);
    table_set_free(standing->set);
    g_free(standing);
}
