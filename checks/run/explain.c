#include "checks/run/explain.h"

#include "checks/pushdown/pushdown_setup.h"
#include "checks/rules/rule_check.h"
#include "checks/rules/rule_trial.h"
#include "checks/run/count.h"
#include "checks/scan/summary_query.h"
#include "common/secret.h"

/* `validate` and `explain` have no budget of their own to share. */
static ResourceBudget *private_budget(void)
{
    const ResourceLimits limits = resource_limits_default();
    return resource_budget_new(&limits);
}

static void try_relation(ResourceBudget *budget, const Relation *relation, GPtrArray *problems)
{
    g_autoptr(GError) error = NULL;
    if (!summary_query_try(budget, relation, NULL, &error))
        g_ptr_array_add(problems, g_strdup(error->message));
}

void check_validate(const CheckRequest *request, GPtrArray *problems)
{
    g_autoptr(Plan) plan = plan_new(request, PLAN_FOR_CHECK);
    g_autoptr(ResourceBudget) budget = private_budget();
    const guint earlier = problems->len;
    const bool made = plan_make(plan, NULL);
    for (guint i = 0; !made && i < plan->problems->len; i++)
        g_ptr_array_add(problems, g_strdup(plan->problems->pdata[i]));
    for (Side side = SOURCE; side < SIDES; side++) {
        const guint known = problems->len;
        for (guint i = 0; plan->relations[side] != NULL && i < plan->relations[side]->len && problems->len == known;
             i++)
            try_relation(budget, plan_relation(plan, side, i), problems);
    }
    if (plan->relations[TARGET] != NULL && plan->relations[TARGET]->len == 0)
        g_ptr_array_add(problems, plan_absent_target(plan));
    if (problems->len == earlier)
        rules_try(budget, plan, problems);
}

static void add_columns(GPtrArray *fields, const char *title, const Plan *plan, size_t first, size_t end)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = first; i < end; i++) {
        const PlanColumn *column = plan_column(plan, i);
        const DbColumn *target = column->mapping->stored[TARGET];
        g_string_append_printf(names, "%s%s", i > first ? ", " : "", column->name);
        if (target != NULL && strcmp(target->name, column->mapping->name) != 0)
            g_string_append_printf(names, " (= %s)", target->name);
    }
    if (names->len > 0)
        fields_add(fields, title, names->str);
}

static void add_rules(GPtrArray *fields, const TableSpec *spec)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < spec_rule_count(spec); i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", spec_rule(spec, i)->name);
    if (names->len > 0)
        fields_add(fields, "rules", names->str);
}

static void add_query(GPtrArray *fields, const Plan *plan, const Pushdown *pushdown, const RuleCheck *rules, Side side)
{
    const Relation *relation = plan_relation(plan, side, 0);
    g_autoptr(Sql) conditions = relation_conditions(relation);
    const RowObserver *observer = rule_check_observer(rules, side);
    size_t width = 0;
    g_autoptr(Sql) sql =
        pushdown_covers(pushdown, side) ? checksum_plan_bucket_query(&pushdown->checksum_plan, side, relation, &width)
        : plan->role_end[ROLE_MEASURED] == 0
            ? relation_select(relation, sql_count_rows(relation->dialect), conditions)
            : scan_query(&(Pass){.plan = plan, .observers = {observer, observer}}, side, relation, NULL);
    g_autofree char *title = g_strconcat(side_name(side), " query", NULL);
    g_autofree char *shown = secret_scrub(sql->text->str);
    fields_add(fields, title, shown);
}

static void add_side_method(GPtrArray *fields, const Pushdown *pushdown, Side side, const SideMethod *chosen)
{
    const bool pushed_down = pushdown_covers(pushdown, side);
    g_autofree char *title = g_strconcat(side_name(side), " method", NULL);
    g_autofree char *reason = pushed_down || chosen->method == METHOD_STREAM ? side_method_reason(chosen)
                                                                             : g_strdup("it cannot be pushed down");
    g_autofree char *text = g_strdup_printf("%s: %s", pushed_down ? "pushdown" : "stream", reason);
    fields_add(fields, title, text);
}

static bool add_method(GPtrArray *fields, ResourceBudget *budget, const Plan *plan, Pushdown **pushdown, GError **error)
{
    if (plan->role_end[ROLE_MEASURED] == 0) {
        fields_add(fields, "method", count_method_name(&plan->request));
        return true;
    }
    g_autofree char *why_not = NULL;
    SideMethod methods[SIDES];
    if (!side_methods_choose(budget, plan, methods, error))
        return false;
    if (!pushdown_prepare(budget, plan, methods, pushdown, &why_not, error))
        return false;
    fields_add(fields, "method", pushdown_method_name(*pushdown));
    for (Side side = SOURCE; side < SIDES; side++)
        if (plan->relations[side]->len > 0)
            add_side_method(fields, *pushdown, side, &methods[side]);
    if (why_not != NULL)
        fields_add(fields, "not pushed down", why_not);
    if (*pushdown != NULL) {
        g_autofree char *checksums =
            g_strdup_printf("%s, in %u buckets", pushdown_hash_name(*pushdown), (*pushdown)->checksum_plan.buckets);
        fields_add(fields, "checksums", checksums);
    }
    return true;
}

/* The plan of a check. An absent target is an error here, where a check would report it as a difference. */
static Plan *plan_with_target(const CheckRequest *request, GError **error)
{
    g_autoptr(Plan) plan = plan_new(request, PLAN_FOR_CHECK);
    if (!plan_make(plan, error))
        return NULL;
    if (plan->relations[TARGET]->len == 0) {
        g_autofree char *absence = plan_absent_target(plan);
        error_set(error, ERROR_USAGE, "%s", absence);
        return NULL;
    }
    return g_steal_pointer(&plan);
}

GPtrArray *check_explain(const CheckRequest *request, GError **error)
{
    g_autoptr(Plan) plan = plan_with_target(request, error);
    if (plan == NULL)
        return NULL;
    g_autoptr(ResourceBudget) budget = private_budget();
    g_autoptr(RuleCheck) rules = NULL;
    if (spec_rule_count(plan->spec) > 0 && (rules = rule_check_new(budget, plan, error)) == NULL)
        return NULL;
    g_autoptr(TableResult) known = result_new(request->table, request->partition);
    plan_describe(plan, known);
    g_autoptr(GPtrArray) fields = fields_new();
    g_autoptr(Pushdown) pushdown = NULL;
    for (Side side = SOURCE; side < SIDES; side++)
        if (known->relation[side] != NULL)
            fields_add(fields, side_name(side), known->relation[side]);
    fields_add(fields, "level", level_name(request->level));
    if (!add_method(fields, budget, plan, &pushdown, error))
        return NULL;
    add_columns(fields, "key", plan, 0, plan->role_end[ROLE_KEY]);
    add_columns(fields, "hashed", plan, plan->role_end[ROLE_KEY], plan->role_end[ROLE_HASHED]);
    add_columns(fields, "measured", plan, plan->role_end[ROLE_HASHED], plan->role_end[ROLE_MEASURED]);
    add_rules(fields, plan->spec);
    for (Side side = SOURCE; side < SIDES; side++)
        if (plan->relations[side]->len > 0)
            add_query(fields, plan, pushdown, rules, side);
    g_ptr_array_add(known->notes, NULL);
    g_autofree char *notes = g_strjoinv("; ", (char **)known->notes->pdata);
    if (*notes != '\0')
        fields_add(fields, "notes", notes);
    return g_steal_pointer(&fields);
}

TableResult *check_describe(const CheckRequest *request, GError **error)
{
    g_autoptr(Plan) plan = plan_with_target(request, error);
    if (plan == NULL)
        return NULL;
    TableResult *result = result_new(request->table, request->partition);
    plan_describe(plan, result);
    return result;
}
