#include "service/config/id_conflicts.h"

#include "checks/plan/relation.h"
#include "checks/plan/table_identity.h"
#include "common/names.h"
#include "service/config/table_entry.h"

static bool has_same_source(const TableConfig *first, const TableConfig *second)
{
    return first->spec.sources->pdata[0] == second->spec.sources->pdata[0];
}

static char *source_schema(const TableConfig *table)
{
    g_autofree char *qualified = relation_table_name(&table->spec, SOURCE);
    char *schema = NULL;
    g_autofree char *name = NULL;
    name_split(qualified, &schema, &name);
    return schema;
}

/* An entry may read the table of its name in another way: from a replica, from shards, or through a query. */
static bool stands_in_for(const TableConfig *named, const TableConfig *found)
{
    g_autofree char *own_target = relation_table_name(&named->spec, TARGET);
    g_autofree char *found_target = relation_table_name(&found->spec, TARGET);
    g_autofree char *own_schema = source_schema(named);
    g_autofree char *found_schema = source_schema(found);
    const bool same_place = has_same_source(named, found) && g_strcmp0(own_schema, found_schema) == 0;
    if (same_place)
        return g_str_equal(named->spec.name, found->spec.name) ||
               (!name_equal_any_case(named->spec.name, found->spec.name) && g_str_equal(own_target, found_target));
    return named->spec.target == found->spec.target && g_str_equal(own_target, found_target) &&
           (!has_same_source(named, found) || named->spec.side[SOURCE].table);
}

bool id_clash_classify(const TableConfig *other, const TableConfig *found, IdClash *clash, GError **error)
{
    bool same = !other->discovered && stands_in_for(other, found);
    g_autofree char *first = relation_table_name(&other->spec, SOURCE);
    g_autofree char *second = relation_table_name(&found->spec, SOURCE);
    if (!same && has_same_source(other, found) &&
        !catalog_same_table(found->spec.sources->pdata[0], first, second, &same, error))
        return false;
    *clash = same ? ID_SAME_TABLE : ID_CONFLICT;
    return true;
}

char *id_conflict_text(const TableConfig *other, const TableConfig *found)
{
    if (!has_same_source(other, found))
        return g_strdup_printf("%s and %s both have a table %s: set id = \"{source}.{name}\"",
                               table_entry_source(other), table_entry_source(found), found->spec.id);
    g_autofree char *first = relation_table_name(&other->spec, SOURCE);
    g_autofree char *second = relation_table_name(&found->spec, SOURCE);
    g_autofree char *schema = source_schema(found);
    g_autofree char *other_schema = source_schema(other);
    g_autofree char *advice = schema && g_strcmp0(schema, other_schema) != 0
                                  ? g_strdup_printf("give the glob ids of its own, such as id = \"%s.{name}\"", schema)
                                  : g_strdup("give one an entry with another id");
    return g_strdup_printf("the tables %s and %s of %s would both answer to the id %s: %s, or put one in ignore_tables",
                           first, second, table_entry_source(found), other->spec.id, advice);
}
