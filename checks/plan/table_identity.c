#include "checks/plan/table_identity.h"

#include "checks/plan/table_lookup.h"
#include "common/names.h"

typedef struct {
    const char *pattern; /* for sql_fill() */
    const char *text;    /* stands for its $ as a string */
    char *answer;        /* NULL if the query gave no value */
} CatalogQuestion;

static bool ask(Db *db, void *context, GError **error)
{
    CatalogQuestion *question = context;
    g_autofree char *literal = sql_string(db->dialect, question->text);
    g_autofree char *select = sql_fill(question->pattern, literal);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 1, error);
    if (rows != NULL && rows->len > 0)
        question->answer = g_strdup(db_cell(rows, 0, 0));
    return rows != NULL;
}

/* Leaves the schema NULL if the engine cannot say. */
static bool fill_in_schema(DbPool *pool, DbTable *table, GError **error)
{
    const Dialect *dialect = catalog_dialect(pool, error);
    if (dialect == NULL || dialect->schema_of == NULL || table->schema != NULL)
        return dialect != NULL;
    CatalogQuestion question = {.pattern = dialect->schema_of, .text = table->name};
    const bool answered = db_pool_run(pool, ask, &question, error);
    table->schema = question.answer;
    return answered;
}

/* A description has its schema as the database spells it. */
static bool are_in_one_schema(DbPool *pool, const DbTable *first, const DbTable *second, bool *same, GError **error)
{
    g_autofree char *first_name = name_qualify(first->schema, first->name);
    g_autofree char *second_name = name_qualify(second->schema, second->name);
    g_autoptr(DbTable) one = NULL;
    g_autoptr(DbTable) other = NULL;
    if (!catalog_describe(pool, first_name, &one, error))
        return false;
    if (!catalog_describe(pool, second_name, &other, error))
        return false;
    *same = one != NULL && other != NULL && g_str_equal(one->schema, other->schema);
    return true;
}

bool catalog_same_table(DbPool *pool, const char *first, const char *second, bool *same, GError **error)
{
    g_autoptr(DbTable) one = NULL;
    g_autoptr(DbTable) other = NULL;
    *same = false;
    if (!catalog_find(pool, first, &one, error))
        return false;
    if (!catalog_find(pool, second, &other, error))
        return false;
    if (one == NULL || other == NULL || !g_str_equal(one->name, other->name))
        return true;
    *same = g_strcmp0(one->schema, other->schema) == 0;
    if (*same)
        return true;
    if (!fill_in_schema(pool, one, error))
        return false;
    if (!fill_in_schema(pool, other, error))
        return false;
    *same = g_strcmp0(one->schema, other->schema) == 0;
    if (*same || one->schema == NULL || other->schema == NULL || !name_equal_any_case(one->schema, other->schema))
        return true;
    return are_in_one_schema(pool, one, other, same, error);
}

/* The URL up to its last name, which is the connection's own schema. One with no host stands for itself. */
static char *place_in_url(const char *url)
{
    g_autofree char *host = NULL;
    g_autofree char *path = NULL;
    int port = 0;
    const bool parsed = g_uri_split(url, G_URI_FLAGS_PARSE_RELAXED, NULL, NULL, &host, &port, &path, NULL, NULL, NULL);
    if (!parsed || host == NULL || *host == '\0')
        return g_strdup(url);
    g_autofree char *above = g_path_get_dirname(path);
    return g_strdup_printf("%s:%d%s", host, port, above);
}

static bool are_in_one_place(const DbPool *first, const DbPool *second)
{
    g_autofree char *first_place = place_in_url(db_pool_spec(first)->url);
    g_autofree char *second_place = place_in_url(db_pool_spec(second)->url);
    return g_str_equal(first_place, second_place);
}

/* `*id` is NULL if the engine has no such query, or refuses it. */
static bool read_catalog_id(DbPool *pool, char **id, GError **error)
{
    const Dialect *dialect = catalog_dialect(pool, error);
    if (dialect == NULL || dialect->catalog_id == NULL)
        return dialect != NULL;
    CatalogQuestion question = {.pattern = dialect->catalog_id, .text = ""};
    g_autoptr(GError) failure = NULL;
    const bool answered = db_pool_run(pool, ask, &question, &failure);
    *id = question.answer;
    if (answered || error_is_refusal(failure))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool catalog_shared(DbPool *first, DbPool *second, bool *shared, GError **error)
{
    g_autofree char *one = NULL;
    g_autofree char *other = NULL;
    if (!read_catalog_id(first, &one, error))
        return false;
    if (!read_catalog_id(second, &other, error))
        return false;
    *shared = one != NULL && other != NULL ? g_str_equal(one, other) : are_in_one_place(first, second);
    return true;
}

/* Whether catalog_shared() could say yes. It sends no query. */
static bool may_share_catalog(DbPool *const pools[SIDES], bool *possible, GError **error)
{
    const Dialect *source = catalog_dialect(pools[SOURCE], error);
    const Dialect *target = source != NULL ? catalog_dialect(pools[TARGET], error) : NULL;
    if (target == NULL)
        return false;
    *possible =
        (source->catalog_id != NULL && target->catalog_id != NULL) || are_in_one_place(pools[SOURCE], pools[TARGET]);
    return true;
}

bool catalog_same_table_across(DbPool *const pools[SIDES], char *const names[SIDES], bool *same, GError **error)
{
    g_autoptr(DbTable) source = NULL;
    g_autoptr(DbTable) target = NULL;
    *same = false;
    if (!catalog_find(pools[SOURCE], names[SOURCE], &source, error))
        return false;
    if (!catalog_find(pools[TARGET], names[TARGET], &target, error))
        return false;
    if (source == NULL || target == NULL || !g_str_equal(source->name, target->name))
        return true;
    bool possible = false;
    if (!may_share_catalog(pools, &possible, error))
        return false;
    if (!possible)
        return true;
    /* The schemas come first, since within one database they usually settle it. */
    if (!fill_in_schema(pools[SOURCE], source, error))
        return false;
    if (!fill_in_schema(pools[TARGET], target, error))
        return false;
    if (g_strcmp0(source->schema, target->schema) != 0)
        return true;
    return catalog_shared(pools[SOURCE], pools[TARGET], same, error);
}
