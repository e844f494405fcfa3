#include "checks/objects/table_pair.h"

#include "common/names.h"

TablePair *table_pair_new(const TableSpec *spec)
{
    TablePair *pair = g_new(TablePair, 1);
    *pair = (TablePair){.spec = spec,
                        .targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                        .indexed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return pair;
}

void table_pair_free(TablePair *pair)
{
    if (pair == NULL)
        return;
    for (Side side = SOURCE; side < SIDES; side++)
        db_table_free(pair->table[side]);
    g_hash_table_unref(pair->targets);
    g_hash_table_unref(pair->indexed);
    g_free(pair);
}

GPtrArray *table_pairs_new(const GPtrArray *specs)
{
    GPtrArray *pairs = g_ptr_array_new_with_free_func((GDestroyNotify)table_pair_free);
    for (guint i = 0; i < specs->len; i++)
        g_ptr_array_add(pairs, table_pair_new(specs->pdata[i]));
    return pairs;
}

static void take_relation(TablePair *pair, Side side, const Relation *relation)
{
    const DbTable *table = relation->table;
    pair->table[side] = db_table_new(table->schema, table->name);
    for (guint i = 0; i < table->columns->len; i++)
        g_ptr_array_add(pair->table[side]->columns, db_column_copy(table->columns->pdata[i]));
    for (guint i = 0; side == TARGET && i < table->indexes->len; i++)
        g_hash_table_add(pair->indexed, g_strdup(((const DbIndex *)table->indexes->pdata[i])->columns->pdata[0]));
    pair->has_query = pair->has_query || relation->is_query;
}

void table_pair_see_plan(void *context, const Plan *plan)
{
    TablePair *pair = context;
    if (pair->table[SOURCE] != NULL)
        return;
    for (Side side = SOURCE; side < SIDES; side++)
        if (plan->relations[side]->len > 0)
            take_relation(pair, side, plan_relation(plan, side, 0));
    for (guint i = 0; i < plan->mappings->len; i++) {
        const ColumnMapping *mapping = plan->mappings->pdata[i];
        if (mapping->stored[TARGET] != NULL)
            g_hash_table_insert(pair->targets, g_strdup(mapping->name), g_strdup(mapping->stored[TARGET]->name));
    }
    pair->scans_target = pair->table[TARGET] != NULL && !plan->request.schema_only && plan->sample.divisor == 0 &&
                         !relation_is_filtered(plan_relation(plan, TARGET, 0));
}

const DbColumn *table_pair_column(const TablePair *pair, Side side, const char *name)
{
    const GPtrArray *columns = pair->table[side]->columns;
    const DbColumn *found = db_table_column(pair->table[side], name);
    for (guint i = 0; found == NULL && i < columns->len; i++)
        if (name_equal_any_case(((const DbColumn *)columns->pdata[i])->name, name))
            found = columns->pdata[i];
    return found;
}

const char *table_pair_target_column(const TablePair *pair, const char *source_column)
{
    const DbColumn *column = table_pair_column(pair, SOURCE, source_column);
    return column != NULL ? g_hash_table_lookup(pair->targets, column->name) : NULL;
}

bool table_pair_masks(const TablePair *pair, const char *target_column)
{
    GHashTableIter each;
    gpointer source = NULL;
    gpointer target = NULL;
    for (g_hash_table_iter_init(&each, pair->targets); g_hash_table_iter_next(&each, &source, &target);)
        if (g_str_equal(target, target_column) && name_matches_any(pair->spec->mask_columns, source))
            return true;
    return spec_masks_loosely(pair->spec->mask_columns, target_column);
}
