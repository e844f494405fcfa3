#include "checks/plan/rewritten_tables.h"

#include "checks/plan/relation.h"
#include "checks/plan/table_lookup.h"
#include "common/name_pairing.h"
#include "common/names.h"

/* Takes `names` and `failure` from a listing. One that is refused is empty; a read of its tables will say why. */
static GPtrArray *unless_refused(GPtrArray *names, GError **failure, GError **error)
{
    if (names != NULL)
        return names;
    if (error_is_refusal(*failure))
        return g_ptr_array_new();
    g_propagate_error(error, g_steal_pointer(failure));
    return NULL;
}

static GPtrArray *list_tables(DbPool *pool, const char *schema, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return unless_refused(db_pool_tables(pool, schema, true, &failure), &failure, error);
}

static GPtrArray *list_schemas(DbPool *pool, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return unless_refused(db_pool_schemas(pool, &failure), &failure, error);
}

static char *copy_or_itself(DbPool *target, const GPtrArray *names, const char *name, GError **error)
{
    const Dialect *dialect = catalog_dialect(target, error);
    const char *found = NULL;
    if (dialect == NULL || !names_find_copy(names, name, dialect->name_limit, &found, error))
        return NULL;
    return g_strdup(found != NULL ? found : name);
}

char *rewritten_schema(DbPool *target, const char *schema, GError **error)
{
    g_autoptr(GPtrArray) tables = list_tables(target, schema, error);
    if (tables == NULL)
        return NULL;
    if (tables->len > 0)
        return g_strdup(schema);
    g_autoptr(GPtrArray) schemas = list_schemas(target, error);
    return schemas != NULL ? copy_or_itself(target, schemas, schema, error) : NULL;
}

char *rewritten_table(DbPool *target, const char *qualified, GError **error)
{
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    name_split(qualified, &schema, &name);
    g_autoptr(GPtrArray) tables = list_tables(target, schema, error);
    if (tables == NULL)
        return NULL;
    const char *found = NULL;
    if (tables->len == 0 || !names_find(tables, name, &found, NULL) || found != NULL)
        return g_strdup(qualified);
    g_autofree char *copy = copy_or_itself(target, tables, name, error);
    if (copy == NULL)
        return NULL;
    return g_str_equal(copy, name) ? g_strdup(qualified) : name_qualify(schema, copy);
}

/* One side's names, and the text that its pattern puts before and after {name}. */
typedef struct {
    GPtrArray *names;
    const char *own; /* the one that this table has */
    const char *prefix;
    const char *suffix;
} NamedSide;

static const char *find_rival(const NamedSide *source, const NamedSide *target, NameLimit limit)
{
    g_autoptr(GString) wanted = g_string_new(NULL);
    const size_t affixes = strlen(source->prefix) + strlen(source->suffix);
    const char *own = NULL;
    if (!names_find(source->names, source->own, &own, NULL))
        return NULL;
    for (guint i = 0; i < source->names->len; i++) {
        const char *name = source->names->pdata[i];
        if (name == own || strlen(name) <= affixes || !g_str_has_prefix(name, source->prefix) ||
            !g_str_has_suffix(name, source->suffix))
            continue;
        g_string_assign(wanted, target->prefix);
        g_string_append_len(wanted, name + strlen(source->prefix), (gssize)(strlen(name) - affixes));
        g_string_append(wanted, target->suffix);
        const char *found = NULL;
        if (name_fit(wanted->str, target->own, limit) != NAME_UNRELATED &&
            names_find_copy(target->names, wanted->str, limit, &found, NULL) && g_str_equal(found, target->own))
            return name;
    }
    return NULL;
}

/* NULL if the settings write the name out, which is then meant. */
static char **split_pattern(const TableSpec *spec, Side side)
{
    g_autofree char *pattern = name_without_schema(spec->side[side].table != NULL ? spec->side[side].table : "{name}");
    return spec->side[side].query == NULL && strstr(pattern, "{name}") != NULL ? g_strsplit(pattern, "{name}", 2)
                                                                               : NULL;
}

/* A table's [schema.]name at the source, as the settings give it at the target, and as it was found there. */
typedef enum { AT_SOURCE, WANTED, FOUND, STAGES } NameStage;

static bool check_table(const TableSpec *spec, char *const schemas[STAGES], char *const names[STAGES], NameLimit limit,
                        GError **error)
{
    g_auto(GStrv) own = split_pattern(spec, SOURCE);
    g_auto(GStrv) copied = split_pattern(spec, TARGET);
    if (own == NULL || copied == NULL || g_str_equal(names[WANTED], names[FOUND]))
        return true;
    g_autoptr(GPtrArray) originals = db_pool_tables(spec->sources->pdata[0], schemas[AT_SOURCE], false, error);
    g_autoptr(GPtrArray) copies = originals != NULL ? list_tables(spec->target, schemas[FOUND], error) : NULL;
    if (copies == NULL)
        return false;
    const NamedSide source = {.names = originals, .own = names[AT_SOURCE], .prefix = own[0], .suffix = own[1]};
    const NamedSide target = {.names = copies, .own = names[FOUND], .prefix = copied[0], .suffix = copied[1]};
    const char *rival = find_rival(&source, &target, limit);
    if (rival == NULL)
        return true;
    return FAIL(error, ERROR_USAGE,
                "the source's tables '%s' and '%s' would both pair with the table '%s' of '%s', so one may have no "
                "copy: name each one's target table",
                names[AT_SOURCE], rival, names[FOUND], db_pool_spec(spec->target)->name);
}

static bool check_schema(const TableSpec *spec, char *const schemas[STAGES], NameLimit limit, GError **error)
{
    if (schemas[FOUND] == NULL || g_str_equal(schemas[WANTED], schemas[FOUND]) ||
        g_strcmp0(schemas[AT_SOURCE], schemas[WANTED]) != 0)
        return true;
    g_autoptr(GPtrArray) originals = list_schemas(spec->sources->pdata[0], error);
    g_autoptr(GPtrArray) copies = originals != NULL ? list_schemas(spec->target, error) : NULL;
    if (copies == NULL)
        return false;
    const NamedSide source = {.names = originals, .own = schemas[AT_SOURCE], .prefix = "", .suffix = ""};
    const NamedSide target = {.names = copies, .own = schemas[FOUND], .prefix = "", .suffix = ""};
    const char *rival = find_rival(&source, &target, limit);
    if (rival == NULL)
        return true;
    return FAIL(error, ERROR_USAGE,
                "the source's schemas '%s' and '%s' would both pair with the schema '%s' of '%s', so one may have no "
                "copy: name each one's target table",
                schemas[AT_SOURCE], rival, schemas[FOUND], db_pool_spec(spec->target)->name);
}

bool rewritten_is_unrivalled(const TableSpec *spec, const char *found, GError **error)
{
    g_autofree char *at_source = relation_table_name(spec, SOURCE);
    g_autofree char *wanted = relation_table_name(spec, TARGET);
    if (g_str_equal(wanted, found) || name_is_glob(at_source))
        return true;
    const Dialect *dialect = catalog_dialect(spec->target, error);
    if (dialect == NULL)
        return false;
    const char *const qualified[STAGES] = {[AT_SOURCE] = at_source, [WANTED] = wanted, [FOUND] = found};
    char *schemas[STAGES];
    char *names[STAGES];
    for (NameStage i = 0; i < STAGES; i++)
        name_split(qualified[i], &schemas[i], &names[i]);
    bool ok = check_schema(spec, schemas, dialect->name_limit, error);
    if (ok)
        ok = check_table(spec, schemas, names, dialect->name_limit, error);
    for (NameStage i = 0; i < STAGES; i++) {
        g_free(schemas[i]);
        g_free(names[i]);
    }
    return ok;
}
