#include "service/setup/column_effects.h"

#include "checks/plan/column_mapping.h"
#include "checks/plan/relation.h"
#include "common/names.h"

typedef struct {
    SettingUses *uses;
    const TableConfig *table;
    const CheckRequest *request;
    bool opened[SIDES];
    GPtrArray *relations[SIDES];
} DescribedSides;

/* NULL if the side cannot be described, which the table's own validation reports. */
static const Relation *relation_of(DescribedSides *sides, Side side)
{
    const CheckRequest *request = sides->request;
    if (request && !sides->opened[side] && (side == TARGET || request_reads_source(request))) {
        g_autoptr(GError) error = NULL;
        sides->relations[side] = relations_open(request, side, &error);
    }
    sides->opened[side] = true;
    return sides->relations[side] && sides->relations[side]->len > 0 ? sides->relations[side]->pdata[0] : NULL;
}

static const config_setting_t *item_at(const config_setting_t *node, unsigned index)
{
    const bool several = node && (config_setting_is_list(node) || config_setting_is_array(node));
    return several ? config_setting_get_elem(node, index) : index == 0 ? node : NULL;
}

static char *why_format_is_unused(const Relation *relation, const char *name)
{
    const DbColumn *column = NULL;
    if (!relation || relation->is_query || !relation_find_column(relation, name, &column, NULL))
        return NULL;
    if (!column || !type_is_moment(&column->type))
        return NULL;
    return g_strdup_printf("the column %s of %s is declared %s, so it is compared as a time; a format is for text and "
                           "integers",
                           column->name, relation->label, column->type.name);
}

static void count_formats(DescribedSides *sides, Side side)
{
    const GArray *columns = sides->table->spec.side[side].partition;
    const config_setting_t *shared = setting_uses_node(sides->uses, sides->table, "partition.format");
    const config_setting_t *listed =
        setting_uses_node(sides->uses, sides->table, side == SOURCE ? "partition.source" : "partition.target");
    for (guint i = 0; columns && i < columns->len; i++) {
        const PartitionColumn *column = &g_array_index(columns, PartitionColumn, i);
        const config_setting_t *own = setting_below(item_at(listed, i), "format");
        g_autofree char *why_not =
            column->format ? why_format_is_unused(relation_of(sides, side), column->column) : NULL;
        setting_uses_add(sides->uses, own ? own : shared, why_not);
    }
}

/* True too if that is not known. */
static bool side_has_column(DescribedSides *sides, Side side, const char *glob)
{
    const Relation *relation = relation_of(sides, side);
    for (guint i = 0; relation && i < relation->table->columns->len; i++)
        if (name_matches(glob, ((const DbColumn *)relation->table->columns->pdata[i])->name))
            return true;
    return !relation;
}

/* A rule with source_sql may add a column. */
static bool source_has_column(DescribedSides *sides, const char *glob)
{
    const GArray *rules = sides->table->spec.column_rules;
    for (guint i = 0; rules && i < rules->len; i++) {
        const ColumnRule *rule = &g_array_index(rules, ColumnRule, i);
        if (rule->name && rule->sql[SOURCE] && name_matches(glob, rule->name))
            return true;
    }
    return name_matches(glob, SHARD_COLUMN) || side_has_column(sides, SOURCE, glob);
}

static void count_column_name(DescribedSides *sides, const config_setting_t *node, bool may_be_the_targets)
{
    const char *glob = node ? config_setting_get_string(node) : NULL;
    if (!glob || strstr(glob, "${") || source_has_column(sides, glob))
        return;
    if (may_be_the_targets && side_has_column(sides, TARGET, glob))
        return;
    g_autofree char *why_not = g_strdup_printf("no column of %s matches %s", relation_of(sides, SOURCE)->label, glob);
    setting_uses_add(sides->uses, node, why_not);
}

/* In `defaults` or a glob's entry, such a name is a policy, which may be meant for columns to come. */
static void count_column_names(DescribedSides *sides)
{
    const config_setting_t *masked = setting_below(sides->table->node, "mask_columns");
    const config_setting_t *ignored = setting_below(sides->table->node, "ignore_columns");
    const config_setting_t *rules = setting_below(sides->table->node, "columns");
    for (unsigned i = 0; item_at(masked, i); i++)
        count_column_name(sides, item_at(masked, i), false);
    for (unsigned i = 0; item_at(ignored, i); i++)
        count_column_name(sides, item_at(ignored, i), true);
    for (unsigned i = 0; item_at(rules, i); i++)
        count_column_name(sides, setting_below(item_at(rules, i), "name"), false);
}

void column_effects_count(SettingUses *uses, const TableConfig *table, const CheckRequest *request)
{
    DescribedSides sides = {.uses = uses, .table = table, .request = request};
    for (Side side = SOURCE; side < SIDES; side++)
        count_formats(&sides, side);
    if (!table->discovered)
        count_column_names(&sides);
    for (Side side = SOURCE; side < SIDES; side++)
        g_clear_pointer(&sides.relations[side], g_ptr_array_unref);
}
