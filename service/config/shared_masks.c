#include "service/config/shared_masks.h"

#include "checks/plan/relation.h"
#include "common/names.h"
#include "service/config/broken_entries.h"

/* Without its schema, which may be left unsaid, and as loosely as tables are paired. */
static char *folded_target(const TableSpec *spec)
{
    g_autofree char *qualified = relation_table_name(spec, TARGET);
    g_autofree char *name = name_without_schema(qualified);
    return name_fold(name);
}

static bool may_share_target(const TableSpec *first, const TableSpec *second)
{
    g_autofree char *a = folded_target(first);
    g_autofree char *b = folded_target(second);
    return (name_is_glob(a) && name_is_glob(b)) || name_matches(a, b) || name_matches(b, a);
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
