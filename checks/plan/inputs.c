#include "checks/plan/inputs.h"

#include "checks/plan/column_mapping.h"
#include "checks/plan/damaged_columns.h"

static bool add_large_part(Relation *relation, const PlanColumn *column, const DbColumn *stored, bool strict,
                           GError **error)
{
    const Dialect *dialect = relation->dialect;
    g_autofree char *name = sql_name(dialect, stored->name);
    g_autofree char *part = sql_fill(column->part == PART_HEAD ? dialect->large_head : dialect->large_length, name);
    /* The empty string may equal NULL, and then so must its length. */
    const bool lenient = column->part == PART_LENGTH && !strict && stored->type.kind == TYPE_TEXT;
    g_autofree char *expression = sql_fill(lenient ? "NULLIF($, 0)" : "$", part);
    return relation_add_expression(relation, column->name, expression, error);
}

static bool add_input(const Plan *plan, Side side, Relation *relation, const PlanColumn *column, GError **error)
{
    const ColumnMapping *mapping = column->mapping;
    const DbColumn *stored = mapping->stored[side];
    if (stored != NULL) {
        stored = relation_need_column(relation, stored->name, "shards", error);
        if (stored == NULL)
            return false;
    }
    if (mapping->rule.sql[side] != NULL) {
        g_autofree char *name = sql_name(relation->dialect, stored != NULL ? stored->name : mapping->name);
        g_autofree char *expression = relation_expand(relation, &plan->request, mapping->rule.sql[side], name, error);
        if (expression == NULL)
            return false;
        return relation_add_expression(relation, column->name, expression, error);
    }
    if (stored == NULL) {
        g_autofree char *shard = sql_string(relation->dialect, relation->label);
        return relation_add_expression(relation, SHARD_COLUMN, shard, error);
    }
    if (column->part != PART_WHOLE)
        return add_large_part(relation, column, stored, plan->spec->strict, error);
    relation_add_column(relation, stored);
    return true;
}

static bool add_inputs(Plan *plan, Side side, Relation *relation, size_t width, GError **error)
{
    for (size_t column = 0; column < width; column++) {
        if (side == SOURCE && plan_column(plan, column)->mapping->target_only)
            break;
        if (add_input(plan, side, relation, plan_column(plan, column), error))
            continue;
        if (!plan_keep_problem(plan, error))
            return false;
    }
    return true;
}

bool sides_share_a_zone(const TableSpec *spec)
{
    const char *zone = g_time_zone_get_identifier(db_pool_spec(spec->target)->timezone);
    for (guint i = 0; i < spec->sources->len; i++)
        if (strcmp(g_time_zone_get_identifier(db_pool_spec(spec->sources->pdata[i])->timezone), zone) != 0)
            return false;
    return true;
}

static const DbType *type_at(const Plan *plan, Side side, size_t relation, size_t column)
{
    if (side == SOURCE && plan_column(plan, column)->mapping->target_only)
        return type_at(plan, TARGET, 0, column);
    if (plan->relations[side]->len == 0)
        return &((const DbColumn *)plan->recorded_inputs->pdata[column])->type;
    return &relation_input(plan_relation(plan, side, relation), column)->column->type;
}

static void choose_comparisons(Plan *plan)
{
    const bool same_zone = sides_share_a_zone(plan->spec);
    for (guint i = 0; i < plan->columns->len; i++) {
        PlanColumn *column = plan->columns->pdata[i];
        const ColumnRule *rule = &column->mapping->rule;
        const CompareOptions options = {.strict = plan->spec->strict,
                                        .same_zone = same_zone,
                                        .scale = rule->scale,
                                        .digits = rule->digits,
                                        .rounding = rule->rounding};
        const DbType *source = type_at(plan, SOURCE, 0, i);
        column->comparison =
            comparison_choose(source, plan_is_shared(plan, i) ? type_at(plan, TARGET, 0, i) : source, &options);
        for (guint shard = 1; shard < plan->relations[SOURCE]->len; shard++) {
            const DbType *type = type_at(plan, SOURCE, shard, i);
            if (type->kind == source->kind)
                continue;
            g_ptr_array_add(plan->problems, g_strdup_printf("column '%s' is %s in shard %s, but %s in %s", column->name,
                                                            type->name, plan_relation(plan, SOURCE, shard)->label,
                                                            source->name, plan_relation(plan, SOURCE, 0)->label));
            break;
        }
    }
}

/* Text on both sides is allowed: what reads as a number is added. */
static void check_sums(Plan *plan)
{
    for (guint i = 0; i < plan->sums->len; i++) {
        const PlanColumn *column = plan_column(plan, g_array_index(plan->sums, size_t, i));
        const CompareKind kind = column->comparison.kind;
        if (kind != COMPARE_NUMBER && kind != COMPARE_TEXT && kind != COMPARE_AS_STORED)
            g_ptr_array_add(plan->problems, g_strdup_printf("sums: '%s' is %s, which cannot be added up", column->name,
                                                            column->comparison.types[SOURCE]->name));
    }
}

bool plan_bind_inputs(Plan *plan, GError **error)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        const size_t width = plan->role_end[side == SOURCE ? ROLE_SOURCE_ONLY : ROLE_DETAIL];
        const guint known_problems = plan->problems->len;
        for (guint i = 0; i < plan->relations[side]->len && plan->problems->len == known_problems; i++)
            if (!add_inputs(plan, side, plan_relation(plan, side, i), width, error))
                return false;
    }
    if (plan->problems->len > 0)
        return true;
    choose_comparisons(plan);
    check_sums(plan);
    return plan_find_damaged_columns(plan, error);
}
