#include "checks/plan/column_plan.h"

#include "checks/plan/column_mapping.h"
#include "checks/plan/inputs.h"
#include "checks/plan/roles.h"
#include "common/names.h"

static void add_mapping(Plan *plan, const ColumnMapping *mapping)
{
    ColumnMapping *copy = g_memdup2(mapping, sizeof *mapping);
    copy->name = g_strdup(mapping->name);
    g_ptr_array_add(plan->mappings, copy);
}

static const char *name_at_source(const Plan *plan, const DbColumn *column)
{
    const GArray *rules = plan->spec->column_rules;
    for (guint i = 0; rules != NULL && i < rules->len; i++) {
        const ColumnRule *rule = &g_array_index(rules, ColumnRule, i);
        if (rule->name == NULL || name_is_glob(rule->name))
            continue;
        const char *name = rule->target != NULL ? rule->target : rule->name;
        const DbColumn *named = NULL;
        if (relation_find_column(plan_relation(plan, TARGET, 0), name, &named, NULL) && named == column)
            return rule->name;
    }
    return column->name;
}

/* With no source to describe, the target's columns stand in for its columns. */
static bool map_target_alone(Plan *plan, GError **error)
{
    const GPtrArray *columns = plan_relation(plan, TARGET, 0)->table->columns;
    for (guint i = 0; i < columns->len; i++) {
        DbColumn *copy = db_column_copy(columns->pdata[i]);
        char *name = g_strdup(name_at_source(plan, columns->pdata[i]));
        g_free(copy->name);
        copy->name = name;
        g_ptr_array_add(plan->recorded_columns, copy);
    }
    if (!plan_map_columns(plan, plan->recorded_columns, error))
        return false;
    for (guint i = 0; i < plan->mappings->len; i++)
        ((ColumnMapping *)plan->mappings->pdata[i])->target_only = true;
    return true;
}

Plan *column_plan_new(const Plan *whole, GError **error)
{
    g_autoptr(Plan) plan = plan_new(&whole->request, PLAN_FOR_CHECK);
    plan->request.counts_nulls = false;
    plan->request.progress = NULL;
    for (Side side = SOURCE; side < SIDES; side++)
        plan->relations[side] = relations_borrow(whole->relations[side]);
    if (plan->relations[SOURCE]->len == 0)
        return map_target_alone(plan, error) ? g_steal_pointer(&plan) : NULL;
    for (guint i = 0; i < whole->mappings->len; i++)
        add_mapping(plan, whole->mappings->pdata[i]);
    return g_steal_pointer(&plan);
}

void column_plan_add_key(Plan *plan)
{
    /* A snapshot's target seldom has the source's primary key, but its record names it. */
    const TableResult *record = plan->spec->key == NULL ? plan->request.record.result : NULL;
    for (guint i = 0; record != NULL && i < record->key_columns->len; i++) {
        const ColumnMapping *mapping = plan_mapping_named(plan, record->key_columns->pdata[i]);
        if (mapping != NULL && mapping_has_target(mapping))
            plan_add_column(plan, mapping, PART_WHOLE);
    }
    plan_add_key(plan);
}

static bool is_mapped(const Plan *plan, const DbColumn *target_column)
{
    for (guint i = 0; i < plan->mappings->len; i++)
        if (((const ColumnMapping *)plan->mappings->pdata[i])->stored[TARGET] == target_column)
            return true;
    return false;
}

static bool map_if_only_at_target(Plan *plan, const char *name, const char *setting, GError **error)
{
    const DbColumn *stored = NULL;
    if (plan_mapping_named(plan, name) != NULL)
        return true;
    if (!relation_find_column(plan_relation(plan, TARGET, 0), name, &stored, error))
        return FAIL_WITHIN(error, "%s: ", setting);
    if (stored != NULL && is_mapped(plan, stored))
        return FAIL(error, ERROR_USAGE, "%s: '%s' is the target's name; use the source's", setting, name);
    if (stored != NULL)
        add_mapping(plan, &(ColumnMapping){.name = stored->name,
                                           .stored[TARGET] = stored,
                                           .rule = column_rule_default(),
                                           .target_only = true});
    return true;
}

bool column_plan_add(Plan *plan, const char *name, const char *setting, GError **error)
{
    if (!map_if_only_at_target(plan, name, setting, error))
        return false;
    const ColumnMapping *mapping = plan_need_mapping(plan, name, setting, error);
    if (mapping == NULL)
        return false;
    if (!mapping_has_target(mapping))
        return FAIL(error, ERROR_USAGE, "%s: %s has no column '%s'", setting, plan_relation(plan, TARGET, 0)->label,
                    name);
    if (plan_whole_column(plan, mapping) < (ssize_t)plan->role_end[ROLE_KEY])
        plan_add_column(plan, mapping, PART_WHOLE);
    return true;
}

static int shared_first(gconstpointer a, gconstpointer b)
{
    return (*(const PlanColumn *const *)a)->mapping->target_only -
           (*(const PlanColumn *const *)b)->mapping->target_only;
}

bool column_plan_finish(Plan *plan, GError **error)
{
    g_ptr_array_sort(plan->columns, shared_first); /* it is stable, so the key stays first */
    for (Role role = ROLE_HASHED; role < ROLES; role++)
        plan->role_end[role] = role < ROLE_TESTED ? plan->role_end[ROLE_KEY] : plan->columns->len;
    for (guint i = 0; i < plan->columns->len; i++) {
        PlanColumn *column = plan->columns->pdata[i];
        column->masked = column->masked ||
                         (column->mapping->target_only && spec_masks_loosely(plan->spec->mask_columns, column->name));
    }
    if (plan->problems->len == 0 && !plan_bind_inputs(plan, error))
        return false;
    return plan_finish(plan, error);
}

ssize_t plan_tested_column(const Plan *plan, const char *name)
{
    const ssize_t column = plan_whole_column(plan, plan_mapping_named(plan, name));
    return column < (ssize_t)plan->role_end[ROLE_TESTED] ? column : NO_COLUMN;
}
