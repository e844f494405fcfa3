#include "checks/objects/object_diff.h"

#include "checks/objects/schema_objects.h"
#include "checks/objects/sequence_diff.h"
#include "checks/objects/table_objects.h"

static const ObjectKind table_kinds[] = {OBJECT_SEQUENCE,    OBJECT_PRIMARY_KEY, OBJECT_UNIQUE,
                                         OBJECT_FOREIGN_KEY, OBJECT_CHECK,       OBJECT_TRIGGER};

typedef struct {
    GPtrArray *tables; /* DbTable, borrowed */
    ObjectCatalog *catalog;
} CatalogWork;

static bool read_in_session(Db *db, void *context, GError **error)
{
    CatalogWork *work = context;
    work->catalog = object_catalog_read(db, work->tables, error);
    return work->catalog != NULL;
}

static ObjectCatalog *read_catalog(const ObjectRequest *request, Side side, GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    for (guint i = 0; i < request->pairs->len; i++) {
        const TablePair *pair = request->pairs->pdata[i];
        if (pair->table[side] != NULL && !pair->has_query)
            g_ptr_array_add(tables, pair->table[side]);
    }
    CatalogWork work = {.tables = tables};
    if (!db_pool_run(migration_pool(request, side), read_in_session, &work, error))
        g_prefix_error(error, "at the %s, ", side_name(side));
    return work.catalog;
}

/* Why none of a table's objects can be compared; or NULL. */
static const char *obstacle_of(const TablePair *pair)
{
    if (pair->table[SOURCE] == NULL)
        return "its table could not be checked";
    if (pair->table[TARGET] == NULL)
        return "the target lacks its table";
    return pair->has_query ? "a query stands for its table" : NULL;
}

/* Why a table may have more of a kind than is reported one by one; or NULL. */
static char *gap_of(const Migration *migration, const TablePair *pair, ObjectKind kind)
{
    const char *obstacle = obstacle_of(pair);
    g_autofree char *hidden = migration_hidden(migration, pair, SOURCE, kind);
    g_autoptr(GPtrArray) objects = migration_objects(migration, pair, SOURCE, kind);
    if (obstacle != NULL)
        return hidden != NULL || objects->len > 0 ? g_strdup(obstacle) : NULL;
    /* A sequence that only the target has is graded too. */
    if (hidden == NULL && kind == OBJECT_SEQUENCE && objects->len == 0)
        return migration_hidden(migration, pair, TARGET, kind);
    return g_steal_pointer(&hidden);
}

static bool is_reported(const GPtrArray *results, ObjectKind kind, const char *gap)
{
    for (guint i = 0; i < results->len; i++) {
        const ObjectResult *result = results->pdata[i];
        if (result->kind == kind && result->table == NULL && result->name == NULL && g_str_equal(result->message, gap))
            return true;
    }
    return false;
}

/* A reason that holds for every table is given once. */
static void report_gaps(const Migration *migration, ObjectKind kind)
{
    const GPtrArray *pairs = migration->request->pairs;
    g_autoptr(GPtrArray) gaps = g_ptr_array_new_with_free_func(g_free);
    const char *shared = NULL;
    bool is_shared = true;
    for (guint i = 0; i < pairs->len; i++) {
        g_ptr_array_add(gaps, gap_of(migration, pairs->pdata[i], kind));
        if (obstacle_of(pairs->pdata[i]) != NULL)
            continue;
        is_shared = is_shared && gaps->pdata[i] != NULL && (shared == NULL || g_str_equal(shared, gaps->pdata[i]));
        shared = gaps->pdata[i];
    }
    if (is_shared && shared != NULL && !is_reported(migration->results, kind, shared))
        object_results_add(migration->results, kind, NULL, NULL, OBJECT_NOT_COMPARED, shared);
    for (guint i = 0; i < pairs->len; i++) {
        const TablePair *pair = pairs->pdata[i];
        if (gaps->pdata[i] != NULL && (!is_shared || obstacle_of(pair) != NULL))
            object_results_add(migration->results, kind, pair->spec->id, NULL, OBJECT_NOT_COMPARED, gaps->pdata[i]);
    }
}

static bool compare_tables(const Migration *migration, ObjectKind kind, GError **error)
{
    report_gaps(migration, kind);
    for (guint i = 0; i < migration->request->pairs->len; i++) {
        const TablePair *pair = migration->request->pairs->pdata[i];
        if (obstacle_of(pair) != NULL)
            continue;
        if (kind != OBJECT_SEQUENCE)
            table_objects_compare(migration, pair, kind);
        else if (!sequence_diff_table(migration, pair, error))
            return false;
    }
    return true;
}

static bool compare_all(const ObjectRequest *request, GPtrArray *results, GPtrArray *notes, GError **error)
{
    g_autoptr(ObjectCatalog) source = read_catalog(request, SOURCE, error);
    g_autoptr(ObjectCatalog) target = source != NULL ? read_catalog(request, TARGET, error) : NULL;
    if (target == NULL)
        return false;
    g_auto(Migration) migration = {.request = request, .catalog = {source, target}, .results = results, .notes = notes};
    migration_init(&migration);
    if (!schema_objects_compare(&migration, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(table_kinds); i++)
        if (!compare_tables(&migration, table_kinds[i], error))
            return false;
    return true;
}

static int compare_results(gconstpointer a, gconstpointer b)
{
    static const int order[OBJECT_STATUSES] = {[OBJECT_NOT_COMPARED] = 1, [OBJECT_MATCH] = 2};
    const ObjectResult *first = *(const ObjectResult *const *)a;
    const ObjectResult *second = *(const ObjectResult *const *)b;
    if (order[first->status] != order[second->status])
        return order[first->status] - order[second->status];
    if (first->kind != second->kind)
        return (int)first->kind - (int)second->kind;
    const int by_table = g_strcmp0(first->table, second->table);
    return by_table != 0 ? by_table : g_strcmp0(first->name, second->name);
}

bool object_diff(const ObjectRequest *request, GPtrArray *results, GPtrArray *notes, GError **error)
{
    GError *failure = NULL;
    const bool ok = compare_all(request, results, notes, &failure);
    if (!ok) {
        g_autofree char *reason = g_strdup_printf("the comparison of objects broke off: %s", failure->message);
        for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
            object_results_add(results, kind, NULL, NULL, OBJECT_NOT_COMPARED, reason);
        g_propagate_error(error, failure);
    }
    g_ptr_array_sort(results, compare_results);
    return ok;
}
