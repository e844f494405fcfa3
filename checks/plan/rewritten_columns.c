#include "checks/plan/rewritten_columns.h"

#include "common/name_pairing.h"

static const ColumnMapping *owner_of(const Plan *plan, const DbColumn *column)
{
    for (guint i = 0; i < plan->mappings->len; i++)
        if (((const ColumnMapping *)plan->mappings->pdata[i])->stored[TARGET] == column)
            return plan->mappings->pdata[i];
    return NULL;
}

/* The names of the target's columns that no rule has taken. */
static GPtrArray *copies_left_by_rules(const Plan *plan)
{
    const GPtrArray *columns = plan_relation(plan, TARGET, 0)->table->columns;
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < columns->len; i++) {
        const DbColumn *column = columns->pdata[i];
        const ColumnMapping *owner = owner_of(plan, column);
        if (owner == NULL || owner->rule.target == NULL)
            g_ptr_array_add(names, column->name);
    }
    return names;
}

static void explain_unpaired(Plan *plan, const ColumnMapping *mapping, const NamePair *pair)
{
    const char *target = plan_relation(plan, TARGET, 0)->label;
    if (pair->candidates[1] != NULL)
        g_ptr_array_add(plan->problems,
                        g_strdup_printf("column '%s' could be '%s' or '%s' of %s; give it a rule with `target`",
                                        mapping->name, pair->candidates[0], pair->candidates[1], target));
    else if (pair->fit == NAME_UNRELATED)
        g_ptr_array_add(
            plan->notes,
            g_strdup_printf("the column '%s' was not paired with the target's '%s', which is the copy of '%s'",
                            mapping->name, pair->candidates[0], pair->rival));
    else
        g_ptr_array_add(plan->problems,
                        g_strdup_printf("columns '%s' and '%s' could both be '%s' of %s; give one a rule with `target`",
                                        mapping->name, pair->rival, pair->candidates[0], target));
}

static void take_copy(Plan *plan, ColumnMapping *mapping, const NamePair *pair)
{
    const DbColumn *column = db_table_column(plan_relation(plan, TARGET, 0)->table, pair->copy);
    if (owner_of(plan, column) != NULL)
        return;
    mapping->stored[TARGET] = column;
    if (!mapping->ignored)
        g_ptr_array_add(plan->notes, name_pairing_note("column", mapping->name, pair->copy, pair->fit));
}

/* Those that are paired already take part too, as rivals. */
static void map_some(Plan *plan, const GPtrArray *copies, bool ignored)
{
    g_autoptr(GPtrArray) mappings = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool any_unpaired = false;
    for (guint i = 0; i < plan->mappings->len; i++) {
        ColumnMapping *mapping = plan->mappings->pdata[i];
        if (mapping->rule.target != NULL || (!mapping_has_target(mapping) && mapping->ignored != ignored) ||
            (mapping->stored[TARGET] == NULL && mapping->rule.sql[TARGET] != NULL))
            continue;
        g_ptr_array_add(mappings, mapping);
        g_ptr_array_add(names, mapping->name);
        any_unpaired = any_unpaired || mapping->stored[TARGET] == NULL;
    }
    if (!any_unpaired)
        return;
    g_autoptr(GArray) pairs = names_pair(names, copies, plan_relation(plan, TARGET, 0)->dialect->name_limit);
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pairs->len; i++) {
        ColumnMapping *mapping = mappings->pdata[i];
        const NamePair *pair = &g_array_index(pairs, NamePair, i);
        if (mapping->stored[TARGET] != NULL || pair->candidates[0] == NULL)
            continue;
        if (pair->copy != NULL)
            take_copy(plan, mapping, pair);
        else if (!ignored && g_hash_table_add(explained, (gpointer)pair->candidates[0]))
            explain_unpaired(plan, mapping, pair);
    }
}

/* An ignored column is no rival: it gets what the others leave. */
void plan_map_rewritten_columns(Plan *plan)
{
    g_autoptr(GPtrArray) copies = copies_left_by_rules(plan);
    map_some(plan, copies, false);
    map_some(plan, copies, true);
}
