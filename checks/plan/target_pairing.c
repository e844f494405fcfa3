/*
 * Names match loosely, so `Users` and `users` at the source could both find the target's `users`, and both pass. The
 * tables of a command are therefore grouped by their target's normal name, and a check asks the target whether another
 * of its group finds the same table. Two that spell the target alike, or that filter differently, share it on purpose.
 */
#include "checks/plan/target_pairing.h"

#include "checks/plan/relation.h"
#include "checks/plan/rewritten_tables.h"
#include "checks/plan/table_identity.h"
#include "checks/plan/table_lookup.h"
#include "common/name_pairing.h"
#include "common/names.h"

static char *schema_part(const char *qualified)
{
    char *schema = NULL;
    g_autofree char *name = NULL;
    name_split(qualified, &schema, &name);
    return schema;
}

static bool lacks_schema(DbPool *pool, const char *schema, bool *lacks, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) names = db_pool_tables(pool, schema, true, &failure);
    *lacks = names == NULL || names->len == 0;
    /* Hive refuses to list a database that it does not have. */
    if (names != NULL || error_is_refusal(failure))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool means_own_schema(const TableSpec *spec, const char *schema, bool *own, GError **error)
{
    DbPool *source = spec->sources->pdata[0];
    const Dialect *source_dialect = catalog_dialect(source, error);
    const Dialect *target_dialect = source_dialect != NULL ? catalog_dialect(spec->target, error) : NULL;
    if (target_dialect == NULL)
        return false;
    const bool both_have_schemas = source_dialect->all_relations != NULL && target_dialect->all_relations != NULL;
    *own = false;
    if (!both_have_schemas && !lacks_schema(spec->target, schema, own, error))
        return false;
    return *own ? true : catalog_shared(source, spec->target, own, error);
}

static char *in_target_schema(const TableSpec *spec, GError **error)
{
    g_autofree char *wanted = relation_table_name(spec, TARGET);
    g_autofree char *given = schema_part(wanted);
    if (given == NULL)
        return g_steal_pointer(&wanted);
    g_autofree char *schema =
        spec->side[TARGET].query == NULL ? rewritten_schema(spec->target, given, error) : g_strdup(given);
    bool own = false;
    if (schema == NULL || (spec->pairing.schema_from_glob && !means_own_schema(spec, schema, &own, error)))
        return NULL;
    if (!own && g_str_equal(schema, given))
        return g_steal_pointer(&wanted);
    g_autofree char *name = name_without_schema(wanted);
    return name_qualify(own ? NULL : schema, name);
}

char *pairing_target_name(const TableSpec *spec, GError **error)
{
    g_autofree char *qualified = in_target_schema(spec, error);
    if (qualified == NULL || spec->side[TARGET].query != NULL)
        return g_steal_pointer(&qualified);
    return rewritten_table(spec->target, qualified, error);
}

/* One table's way to its target. */
typedef struct {
    const TableSpec *spec;
    char *wanted; /* as its settings give it */
    char *sought; /* from pairing_target_name() */
} TargetClaim;

static void claim_clear(TargetClaim *claim)
{
    g_free(claim->wanted);
    g_free(claim->sought);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TargetClaim, claim_clear)

static bool filters_alike(const TableSpec *first, const TableSpec *second)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        const char *where = first->side[side].where;
        if (g_strcmp0(where, second->side[side].where) != 0 || (where != NULL && strstr(where, "{name}") != NULL))
            return false;
    }
    return true;
}

/* Asks no server, so that a group of many schemas' tables costs little. */
static bool may_share(const TargetClaim *own, const TargetClaim *other)
{
    if (g_str_equal(own->wanted, other->wanted) || !filters_alike(own->spec, other->spec))
        return false;
    g_autofree char *own_schema = schema_part(own->sought);
    g_autofree char *other_schema = schema_part(other->wanted);
    return own_schema == NULL || other_schema == NULL || name_may_be_copy(other_schema, own_schema);
}

/* Whether only loose matching leads it to the table that it shares with `other`. A name written out is meant. */
static bool is_loose(const TargetClaim *claim, const TargetClaim *other, const char *found)
{
    const char *pattern = claim->spec->side[TARGET].table;
    if (pattern != NULL && strstr(pattern, "{name}") == NULL)
        return false;
    g_autofree char *name = name_without_schema(claim->wanted);
    g_autofree char *schema = schema_part(claim->sought);
    g_autofree char *other_schema = schema_part(other->sought);
    const bool spelled_two_ways = schema != NULL && other_schema != NULL && !g_str_equal(schema, other_schema);
    return !g_str_equal(name, found) || !g_str_equal(claim->wanted, claim->sought) || spelled_two_ways;
}

static bool read_one_source(const TableSpec *first, const TableSpec *second, bool *same, GError **error)
{
    DbPool *pool = first->sources->pdata[0];
    g_autofree char *one = relation_table_name(first, SOURCE);
    g_autofree char *other = relation_table_name(second, SOURCE);
    *same = false;
    return pool == second->sources->pdata[0] ? catalog_same_table(pool, one, other, same, error) : true;
}

/* Of two that share a table, the loose one yields. If that one does not know of this one, this one does. */
static bool must_yield(const TargetClaim *own, TargetClaim *other, const char *found, bool *yields, GError **error)
{
    other->sought = pairing_target_name(other->spec, error);
    if (other->sought == NULL)
        return false;
    const bool unknown_to_other = other->spec->pairing.namesakes != own->spec->pairing.namesakes;
    if (!is_loose(own, other, found) && !(unknown_to_other && is_loose(other, own, found)))
        return true;
    bool same_target = false;
    if (!catalog_same_table(own->spec->target, own->sought, other->sought, &same_target, error))
        return false;
    bool same_source = false;
    if (same_target && !read_one_source(own->spec, other->spec, &same_source, error))
        return false;
    *yields = same_target && !same_source;
    return true;
}

static bool check_namesake(const TargetClaim *own, const TableSpec *namesake, GError **error)
{
    g_auto(TargetClaim) other = {.spec = namesake, .wanted = relation_table_name(namesake, TARGET)};
    if (!may_share(own, &other))
        return true;
    g_autoptr(DbTable) found = NULL;
    if (!catalog_find(own->spec->target, own->sought, &found, error))
        return false;
    bool yields = false;
    g_autoptr(GError) failure = NULL;
    /* A name of the other's that the server refuses is the other's error. */
    if (found != NULL && !must_yield(own, &other, found->name, &yields, &failure) && !error_is_refusal(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!yields)
        return true;
    g_autofree char *own_source = relation_table_name(own->spec, SOURCE);
    g_autofree char *other_source = relation_table_name(namesake, SOURCE);
    return FAIL(error, ERROR_USAGE,
                "the source's tables '%s' and '%s' would both pair with the table '%s' of '%s', so one may have no "
                "copy: name each one's target table, or leave one out",
                own_source, other_source, found->name, db_pool_spec(own->spec->target)->name);
}

/* Names that are cut alike differ in their normal form, so any table on the connection may be such a namesake. */
static bool check_cut_namesakes(const TargetClaim *own, const char *found, NameLimit limit, GError **error)
{
    const GPtrArray *peers = own->spec->pairing.peers;
    for (guint i = 0; peers != NULL && i < peers->len; i++) {
        g_autofree char *wanted = relation_table_name(peers->pdata[i], TARGET);
        g_autofree char *name = name_without_schema(wanted);
        if (name_fit(name, found, limit) != NAME_UNRELATED && !check_namesake(own, peers->pdata[i], error))
            return false;
    }
    return true;
}

static bool check_cut(const TargetClaim *own, bool reads_source, GError **error)
{
    g_autofree char *wanted = name_without_schema(own->wanted);
    g_autofree char *found = name_without_schema(own->sought);
    if (g_str_equal(wanted, found))
        return true;
    const Dialect *dialect = catalog_dialect(own->spec->target, error);
    if (dialect == NULL)
        return false;
    if (name_fit(wanted, found, dialect->name_limit) != NAME_CUT)
        return true;
    /* In one database, a long {name}_copy that does not exist is cut back to the source's own name. */
    if (reads_source && pairing_reads_one_table_twice(own->spec))
        return FAIL(error, ERROR_USAGE, "'%s' is cut to '%s', which is the source's own table: name the target table",
                    wanted, found);
    return check_cut_namesakes(own, found, dialect->name_limit, error);
}

char *pairing_claim_target(const TableSpec *spec, bool reads_source, GError **error)
{
    if (spec->pairing.conflict != NULL) {
        error_set(error, ERROR_USAGE, "%s", spec->pairing.conflict);
        return NULL;
    }
    g_auto(TargetClaim)
        own = {.spec = spec, .wanted = relation_table_name(spec, TARGET), .sought = pairing_target_name(spec, error)};
    if (own.sought == NULL || (reads_source && !rewritten_is_unrivalled(spec, own.sought, error)))
        return NULL;
    const GPtrArray *namesakes = spec->pairing.namesakes;
    for (guint i = 0; namesakes != NULL && i < namesakes->len; i++)
        if (!check_namesake(&own, namesakes->pdata[i], error))
            return NULL;
    return check_cut(&own, reads_source, error) ? g_steal_pointer(&own.sought) : NULL;
}

bool pairing_reads_one_table_twice(const TableSpec *spec)
{
    const SideSpec *source = &spec->side[SOURCE];
    const SideSpec *target = &spec->side[TARGET];
    if (source->query != NULL || target->query != NULL || g_strcmp0(source->where, target->where) != 0)
        return false;
    g_autoptr(GError) error = NULL;
    g_autofree char *source_name = relation_table_name(spec, SOURCE);
    g_autofree char *target_name = pairing_target_name(spec, &error);
    DbPool *const pools[SIDES] = {spec->sources->pdata[0], spec->target};
    bool same = false;
    if (target_name == NULL ||
        !catalog_same_table_across(pools, (char *const[SIDES]){source_name, target_name}, &same, &error))
        return false;
    return same;
}

/* Takes `key`. */
static const GPtrArray *join_group(GHashTable *groups, char *key, TableSpec *spec)
{
    GPtrArray *group = g_hash_table_lookup(groups, key);
    if (group != NULL)
        g_free(key);
    else
        g_hash_table_insert(groups, key, group = g_ptr_array_new());
    g_ptr_array_add(group, spec);
    return group;
}

GHashTable *pairing_link_namesakes(const GPtrArray *specs, guint first)
{
    GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < specs->len; i++) {
        TableSpec *spec = specs->pdata[i];
        if (spec->side[TARGET].query != NULL)
            continue;
        g_autofree char *wanted = relation_table_name(spec, TARGET);
        g_autofree char *name = name_without_schema(wanted);
        g_autofree char *normal = name_normalise(name, "");
        const char *connection = db_pool_spec(spec->target)->name;
        const GPtrArray *namesakes = join_group(groups, g_strconcat("name:", connection, ":", normal, NULL), spec);
        const GPtrArray *peers = join_group(groups, g_strconcat("all:", connection, NULL), spec);
        if (i >= first) {
            spec->pairing.namesakes = namesakes;
            spec->pairing.peers = peers;
        }
    }
    return groups;
}
