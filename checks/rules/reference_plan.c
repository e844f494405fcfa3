#include "checks/rules/reference_plan.h"

#include "checks/model/placeholders.h"
#include "checks/plan/column_plan.h"
#include "checks/plan/earlier_partitions.h"
#include "common/names.h"

void reference_plan_free(ReferencePlan *plan)
{
    if (plan == NULL)
        return;
    const GArray *const lists[] = {plan->child.columns, plan->parent.columns};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i] != NULL)
            g_array_unref((GArray *)lists[i]);
    plan_free(plan->child_plan);
    plan_free(plan->parent_plan);
    plan_free(plan->whole_parent);
    g_free(plan);
}

/* A source that is cut only at the partition's end gives all its rows up to then, as a snapshot's does. */
static bool has_all_rows_in_each_partition(const TableSpec *spec)
{
    const SideSpec *source = &spec->side[SOURCE];
    const bool is_cut_at_end = source->partition == NULL &&
                               placeholders_name_only_the_end(source->query != NULL ? source->query : source->where);
    return is_cut_at_end || spec_is_snapshot(spec);
}

/* Such a rule can be applied to the target only if the source's columns are described. */
static bool picks_columns_by_type(const TableSpec *spec)
{
    for (guint i = 0; spec->column_rules != NULL && i < spec->column_rules->len; i++) {
        const ColumnRule *rule = &g_array_index(spec->column_rules, ColumnRule, i);
        if (rule->type != NULL && rule->sql[TARGET] != NULL)
            return true;
    }
    return false;
}

/* A row leaves the earlier partitions of a source that is cut by the time of its last update. */
static bool is_cut_by_updates(const TableSpec *spec)
{
    const GArray *columns = spec->side[SOURCE].partition;
    return spec->updated_column != NULL &&
           name_equal_any_case(spec->updated_column, g_array_index(columns, PartitionColumn, 0).column);
}

static bool select_up_to(const ReferencePlan *plan, const TableSpec *parent, Side side, GError **error)
{
    if (side == SOURCE && is_cut_by_updates(parent))
        return true;
    for (guint i = 0; i < plan->whole_parent->relations[side]->len; i++) {
        Relation *relation = plan_relation(plan->whole_parent, side, i);
        if (!relation->is_query && !relation_select_up_to(relation, parent->side[side].partition,
                                                          plan->parent_partition, parent->timezone, error))
            return false;
    }
    return true;
}

static bool open_parent(ReferencePlan *plan, const Rule *rule, Partition partition, Side side, GError **error)
{
    const TableSpec *parent = rule->referenced;
    const SideSpec *own = &parent->side[side];
    const bool spans_partitions = spec_picks_by_date(parent, side) && !has_all_rows_in_each_partition(parent);
    if (spans_partitions && (placeholders_name_a_date(own->query) || placeholders_name_a_date(own->where)))
        return FAIL(error, ERROR_USAGE,
                    "the %s of %s is picked by a date in its SQL, so its earlier partitions cannot be selected; "
                    "write the rule as SQL",
                    side_name(side), parent->id);
    plan->parent_spec = *parent;
    plan->parent_spec.rules_only = side == TARGET && (parent->spares_source || !picks_columns_by_type(parent));
    if (spans_partitions)
        plan->parent_spec.side[side].partition = NULL;
    plan->parent_partition = rule_referenced_partition(rule, partition);
    CheckRequest request = check_request_default(&plan->parent_spec, &plan->parent_partition);
    request.level = LEVEL_L1;
    plan->whole_parent = plan_new(&request, PLAN_FOR_CHECK);
    if (!plan_make(plan->whole_parent, error))
        return false;
    if (plan->whole_parent->relations[TARGET]->len == 0) {
        g_autofree char *absence = plan_absent_target(plan->whole_parent);
        return FAIL(error, ERROR_USAGE, "%s", absence);
    }
    return !spans_partitions || select_up_to(plan, parent, side, error);
}

/* Sets `*plan` even if it then fails. */
static bool plan_columns(const Plan *whole, bool with_key, char *const *names, const char *setting, Plan **plan,
                         GroupedColumns *grouped, GError **error)
{
    *plan = column_plan_new(whole, error);
    if (*plan == NULL)
        return false;
    if (with_key)
        column_plan_add_key(*plan);
    for (char *const *name = names; *name != NULL; name++)
        if (!column_plan_add(*plan, *name, setting, error))
            return false;
    if (!column_plan_finish(*plan, error))
        return false;
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    grouped->reader.plan = *plan;
    grouped->columns = columns;
    for (char *const *name = names; *name != NULL; name++) {
        const size_t column = (size_t)plan_tested_column(*plan, *name);
        g_array_append_val(columns, column);
        if (grouped->reader.side == SOURCE && plan_column(*plan, column)->mapping->target_only)
            return FAIL(error, ERROR_USAGE, "%s: the source has no column '%s'", setting, *name);
        if (plan_column(*plan, column)->comparison.kind >= COMPARE_JSON)
            return FAIL(error, ERROR_USAGE, "%s: '%s' is JSON or nested, and so cannot be a key", setting, *name);
    }
    return true;
}

static Comparison *comparison_of(const GroupedColumns *grouped, guint position)
{
    return &((PlanColumn *)grouped->reader.plan->columns->pdata[g_array_index(grouped->columns, size_t, position)])
                ->comparison;
}

/* Each keeps its own types. A key is not rounded. */
static void read_like(const ReferencePlan *plan, guint position, Comparison model)
{
    Comparison *const both[] = {comparison_of(&plan->child, position), comparison_of(&plan->parent, position)};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        model.types[SOURCE] = both[i]->types[SOURCE];
        model.types[TARGET] = both[i]->types[TARGET];
        model.rounds = false;
        model.options.scale = model.options.digits = UNBOUNDED;
        *both[i] = model;
    }
}

static void read_alike(const ReferencePlan *plan)
{
    const char *child_zone = g_time_zone_get_identifier(plan_relation(plan->child_plan, TARGET, 0)->zone);
    const char *parent_zone = g_time_zone_get_identifier(plan_relation(plan->parent_plan, TARGET, 0)->zone);
    for (guint i = 0; i < plan->child.columns->len; i++) {
        Comparison joint = *comparison_of(&plan->child, i);
        const Comparison *parent = comparison_of(&plan->parent, i);
        joint.kind = MAX(joint.kind, parent->kind);
        joint.trims = joint.trims || parent->trims;
        joint.booleans = joint.booleans || parent->booleans;
        joint.wall_clock = joint.wall_clock && parent->wall_clock && strcmp(child_zone, parent_zone) == 0;
        read_like(plan, i, joint);
    }
}

void reference_plan_read_like(const ReferencePlan *plan, const ReferencePlan *model)
{
    for (guint i = 0; i < plan->child.columns->len; i++)
        read_like(plan, i, *comparison_of(&model->child, i));
}

ReferencePlan *reference_plan_new(ResourceBudget *budget, const Plan *whole, const Rule *rule, Side side,
                                  GError **error)
{
    g_autoptr(ReferencePlan) plan = g_new0(ReferencePlan, 1);
    plan->child.reader = plan->parent.reader = (RuleReader){.budget = budget, .side = side};
    if (!plan_columns(whole, side == TARGET, rule->columns, "column", &plan->child_plan, &plan->child, error))
        return NULL;
    const CheckRequest *request = &whole->request;
    if (!open_parent(plan, rule, request->horizon != NULL ? *request->horizon : *request->partition, side, error))
        return NULL;
    if (!plan_columns(plan->whole_parent, false, rule->to, "to", &plan->parent_plan, &plan->parent, error))
        return NULL;
    read_alike(plan);
    return g_steal_pointer(&plan);
}
