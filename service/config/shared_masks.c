#include "service/config/shared_masks.h"

#include "checks/plan/relation.h"
#include "common/name_pairing.h"
#include "common/names.h"
#include "service/config/broken_entries.h"

/* Without its schema, which may be left unsaid, and as loosely as tables are paired. */
static bool may_lead_to(const TableSpec *spec, const TableSpec *other)
{
    g_autofree char *qualified = relation_table_name(spec, TARGET);
    g_autofree char *other_qualified = relation_table_name(other, TARGET);
    g_autofree char *name = name_without_schema(qualified);
    g_autofree char *other_name = name_without_schema(other_qualified);
    g_autofree char *normal = name_normalise(name, "*?");
    g_autofree char *other_normal = name_normalise(other_name, "*?");
    return (name_is_glob(normal) && name_is_glob(other_normal)) || name_matches(normal, other_normal) ||
           name_may_be_copy(name, other_name);
}

static bool may_share_target(const TableSpec *first, const TableSpec *second)
{
    return may_lead_to(first, second) || may_lead_to(second, first);
}

static bool has_query_rule(const TableSpec *spec)
{
    for (guint i = 0; i < spec_rule_count(spec); i++)
        if (spec_rule(spec, i)->kind == RULE_SQL)
            return true;
    return false;
}

/* Of the entries on its connection, itself among them, and of the broken ones. The texts are borrowed. */
static char **gather_masks(Config *config, const TableSpec *spec, bool of_same_target)
{
    g_autoptr(GHashTable) masks = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < config->entries->len; i++) {
        const TableSpec *other = &((const TableConfig *)config->entries->pdata[i])->spec;
        if (!other->mask_columns || other->target != spec->target || (of_same_target && !may_share_target(spec, other)))
            continue;
        for (char **mask = other->mask_columns; *mask; mask++)
            g_hash_table_add(masks, *mask);
    }
    for (guint i = 0; i < config->broken->len; i++) {
        const BrokenEntry *broken = config->broken->pdata[i];
        const TableSpec *other = &broken->table.spec;
        if (of_same_target && other->name && !may_share_target(spec, other))
            continue;
        for (char **mask = other->mask_columns; mask && *mask; mask++)
            g_hash_table_add(masks, *mask);
    }
    return settings_keep(config->reader, g_hash_table_get_keys_as_array(masks, NULL), g_free);
}

void shared_masks_add(Config *config)
{
    for (guint i = 0; i < config->entries->len; i++) {
        TableSpec *spec = &((TableConfig *)config->entries->pdata[i])->spec;
        if (spec->rules_only)
            spec->mask_columns = gather_masks(config, spec, true);
        if (has_query_rule(spec))
            spec->connection_masks = gather_masks(config, spec, false);
    }
}
