#include "checks/rules/rule_trial.h"

#include "checks/rules/query_rule.h"
#include "checks/rules/reference_plan.h"
#include "checks/rules/row_rule_queries.h"
#include "common/clock.h"

static bool try_row_rule(ResourceBudget *budget, const Plan *whole, guint position, GError **error)
{
    g_autofree bool *wanted = g_new0(bool, spec_rule_count(whole->spec));
    wanted[position] = true;
    g_autoptr(GPtrArray) rules = row_rules_new();
    g_autoptr(Plan) plan = row_rules_plan(whole, wanted, TARGET, clock_now() / G_USEC_PER_SEC, rules, error);
    if (plan == NULL)
        return false;
    return row_rule_try(&(RuleReader){.budget = budget, .plan = plan, .side = TARGET}, rules->pdata[0], error) ||
           rule_fail(spec_rule(whole->spec, position), error);
}

static bool try_rule(ResourceBudget *budget, const Plan *plan, guint position, GError **error)
{
    const Rule *rule = spec_rule(plan->spec, position);
    if (rule_tests_rows(rule))
        return try_row_rule(budget, plan, position, error);
    if (rule->kind == RULE_SQL)
        return query_rule_try(plan, rule, error) || rule_fail(rule, error);
    if (rule->kind != RULE_REFERENCES)
        return true;
    g_autoptr(ReferencePlan) references = reference_plan_new(budget, plan, rule, TARGET, error);
    return (references != NULL && rule_reader_try(&references->parent.reader, NULL, error)) || rule_fail(rule, error);
}

void rules_try(ResourceBudget *budget, const Plan *plan, GPtrArray *problems)
{
    for (guint i = 0; i < spec_rule_count(plan->spec); i++) {
        g_autoptr(GError) error = NULL;
        if (!try_rule(budget, plan, i, &error))
            g_ptr_array_add(problems, g_strdup(error->message));
    }
}
