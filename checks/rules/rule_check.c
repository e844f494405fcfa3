/*
 * Row rules ride on the first pass of each side that is streamed whole. What is left of the target is queried through a
 * column plan. The source is queried only for a rule that is broken, to find its origin; if that fails, the origin is
 * unknown and the verdict stands.
 */
#include "checks/rules/rule_check.h"

#include "checks/plan/column_plan.h"
#include "checks/rules/query_rule.h"
#include "checks/rules/references.h"
#include "checks/rules/row_rule_queries.h"
#include "checks/rules/row_tester.h"
#include "checks/rules/rule_grade.h"
#include "common/clock.h"

struct RuleCheck {
    ResourceBudget *budget;
    const Plan *plan;
    guint count;
    int64_t now;          /* Unix seconds */
    Plan *target_plan;    /* the key, and the columns of all row rules */
    GPtrArray *row_rules; /* RowRule, of target_plan */
    GPtrArray *riding;    /* RowRule, of `plan`: those whose columns its first pass reads */
    char *fingerprint;
    RowObserver observer;
    RuleTally *tallies[SIDES];
};

void rule_check_free(RuleCheck *check)
{
    if (check == NULL)
        return;
    for (Side side = SOURCE; side < SIDES; side++) {
        for (guint i = 0; i < check->count; i++)
            rule_tally_clear(&check->tallies[side][i]);
        g_free(check->tallies[side]);
    }
    g_ptr_array_unref(check->row_rules);
    g_ptr_array_unref(check->riding);
    plan_free(check->target_plan);
    g_free(check->fingerprint);
    g_free(check);
}

/* A column plan for the row rules that `wanted` marks by position, or for all if it is NULL. They go into `rules`. */
static Plan *plan_row_rules(const Plan *whole, const bool *wanted, Side side, int64_t now, GPtrArray *rules,
                            GError **error)
{
    g_autoptr(Plan) plan = column_plan_new(whole, error);
    if (plan == NULL)
        return NULL;
    if (side == TARGET)
        column_plan_add_key(plan);
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < spec_rule_count(whole->spec); i++) {
        const Rule *rule = spec_rule(whole->spec, i);
        if (!rule_tests_rows(rule) || (wanted != NULL && !wanted[i]))
            continue;
        g_array_append_val(positions, i);
        for (char *const *name = rule->columns; *name != NULL; name++) {
            if (!column_plan_add(plan, *name, "column", error)) {
                rule_fail(rule, error);
                return NULL;
            }
        }
    }
    if (!column_plan_finish(plan, error))
        return NULL;
    for (guint i = 0; i < positions->len; i++)
        if (!row_rules_add(rules, plan, g_array_index(positions, guint, i), now, error))
            return NULL;
    return g_steal_pointer(&plan);
}

RuleCheck *rule_check_new(ResourceBudget *budget, const Plan *plan, GError **error)
{
    g_autoptr(RuleCheck) check = g_new(RuleCheck, 1);
    *check = (RuleCheck){.budget = budget,
                         .plan = plan,
                         .count = spec_rule_count(plan->spec),
                         .now = clock_now() / G_USEC_PER_SEC,
                         .row_rules = row_rules_new(),
                         .riding = row_rules_new()};
    for (Side side = SOURCE; side < SIDES; side++) {
        check->tallies[side] = g_new(RuleTally, check->count);
        for (guint i = 0; i < check->count; i++)
            check->tallies[side][i] = rule_tally_new();
    }
    check->target_plan = plan_row_rules(plan, NULL, TARGET, check->now, check->row_rules, error);
    if (check->target_plan == NULL)
        return NULL;
    for (guint i = 0; i < check->count && request_reads_source(&plan->request) && plan->sample.divisor == 0; i++)
        if (row_rule_fits(plan, spec_rule(plan->spec, i)) && !row_rules_add(check->riding, plan, i, check->now, error))
            return NULL;
    check->fingerprint = row_tester_fingerprint(check->riding);
    check->observer = row_tester_observer(check->riding, check->fingerprint);
    return g_steal_pointer(&check);
}

const RowObserver *rule_check_observer(const RuleCheck *check)
{
    return check != NULL && check->riding->len > 0 ? &check->observer : NULL;
}

static int64_t failing_rows(const Rule *rule, const RuleTally *tally)
{
    if (!tally->known)
        return COUNT_UNKNOWN;
    return rule->kind == RULE_FRESH ? tally->rows == 0 : tally->rows;
}

static bool target_is_clean(const RuleCheck *check)
{
    for (guint i = 0; i < check->riding->len; i++) {
        const RowRule *rule = check->riding->pdata[i];
        if (failing_rows(rule->rule, &check->tallies[TARGET][rule->position]) != 0)
            return false;
    }
    return true;
}

bool rule_check_take_scan(RuleCheck *check, Side side, const ScanOutput *output, GError **error)
{
    if (side == SOURCE && target_is_clean(check))
        return true;
    for (guint i = 0; i < check->riding->len; i++)
        check->tallies[side][((const RowRule *)check->riding->pdata[i])->position].known = true;
    return row_tester_collect(output->observed, check->tallies[side], error);
}

static RuleReader reader_of(const RuleCheck *check, const Plan *plan, Side side)
{
    return (RuleReader){.budget = check->budget, .plan = plan, .side = side};
}

/* A sample's count is not the partition's. */
static bool count_rows(const RuleCheck *check, const TableResult *result, Side side, int64_t *rows, GError **error)
{
    const RuleReader reader = reader_of(check, check->target_plan, side);
    *rows = result->rows.side[side];
    return (result->sampled >= 1 && *rows != COUNT_UNKNOWN) || rule_reader_count_rows(&reader, rows, error);
}

static bool query_target(RuleCheck *check, TableResult *result, GError **error)
{
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint i = 0; i < check->row_rules->len; i++) {
        RowRule *rule = check->row_rules->pdata[i];
        if (!check->tallies[TARGET][rule->position].known)
            g_ptr_array_add(left, rule);
    }
    if (left->len == 0)
        return true;
    for (guint i = 0; i < check->target_plan->notes->len; i++)
        result_note(result, "%s", (const char *)check->target_plan->notes->pdata[i]);
    const RuleReader reader = reader_of(check, check->target_plan, TARGET);
    return row_rules_query(&reader, left, check->tallies[TARGET], error);
}

/* Takes `failure`, which may be NULL. Only an interruption ends the check. */
static bool excuse_source(TableResult *result, GError *failure, GError **error)
{
    if (error_is(failure, ERROR_INTERRUPTED)) {
        g_propagate_error(error, failure);
        return false;
    }
    if (failure != NULL)
        result_note(result, "a broken rule's origin is not known: %s", failure->message);
    g_clear_error(&failure);
    return true;
}

static bool find_references_origin(const RuleCheck *check, const Rule *rule, const ReferencePlan *target_plan,
                                   const OrphanSample *sample, RuleResult *outcome, TableResult *result, GError **error)
{
    if (!request_reads_source(&check->plan->request) || rule->referenced->rules_only || sample->rows == 0)
        return true;
    GError *failure = NULL;
    int64_t at_source = 0;
    g_autoptr(ReferencePlan) plan = reference_plan_new(check->budget, check->plan, rule, SOURCE, &failure);
    if (plan != NULL)
        reference_plan_read_like(plan, target_plan);
    if (plan != NULL && references_count_at_source(plan, sample, &at_source, &failure))
        outcome->origin = rule_origin_of(sample->rows, at_source, result);
    return excuse_source(result, failure, error);
}

static bool run_references(const RuleCheck *check, guint position, RuleResult *outcome, TableResult *result,
                           GError **error)
{
    const Rule *rule = spec_rule(check->plan->spec, position);
    RuleTally *tally = &check->tallies[TARGET][position];
    g_autoptr(ReferencePlan) plan = reference_plan_new(check->budget, check->plan, rule, TARGET, error);
    g_auto(OrphanSample) sample = orphan_sample_new();
    if (plan == NULL || !references_find_orphans(plan, tally, &sample, error))
        return false;
    outcome->failing = tally->rows;
    return rule_allows(rule, outcome->failing, outcome->rows) ||
           find_references_origin(check, rule, plan, &sample, outcome, result, error);
}

static bool run_rows(const RuleCheck *check, const Rule *rule, RuleResult *outcome, TableResult *result, GError **error)
{
    outcome->failing = rule_rows_off(rule, outcome->rows);
    if (outcome->failing == 0 || !request_reads_source(&check->plan->request))
        return true;
    GError *failure = NULL;
    int64_t at_source = 0;
    if (count_rows(check, result, SOURCE, &at_source, &failure))
        outcome->origin = rule_origin_of(outcome->failing, rule_rows_off(rule, at_source), result);
    return excuse_source(result, failure, error);
}

static bool count_failing(const RuleCheck *check, guint position, RuleResult *outcome, TableResult *result,
                          GError **error)
{
    const Rule *rule = spec_rule(check->plan->spec, position);
    switch (rule->kind) {
    case RULE_REFERENCES:
        return run_references(check, position, outcome, result, error);
    case RULE_ROWS:
        return run_rows(check, rule, outcome, result, error);
    case RULE_SQL:
        return query_rule_run(check->budget, check->target_plan, rule, &outcome->failing, outcome->keys, error);
    default:
        outcome->failing = failing_rows(rule, &check->tallies[TARGET][position]);
        return true;
    }
}

static bool run_rule(const RuleCheck *check, guint position, int64_t rows, TableResult *result, GError **error)
{
    const Rule *rule = spec_rule(check->plan->spec, position);
    const char *const *waiting = check->plan->request.waiting_rules;
    RuleResult *outcome = rule_results_add(result->rules, rule->name, rule->kind);
    outcome->severity = rule->severity;
    if (waiting != NULL && g_strv_contains(waiting, rule->name)) {
        outcome->status = RULE_WAITING;
        outcome->failing = outcome->rows = COUNT_UNKNOWN;
        return true;
    }
    outcome->rows = rows;
    if (!count_failing(check, position, outcome, result, error))
        return rule_fail(rule, error);
    outcome->status = rule_allows(rule, outcome->failing, rows) ? RULE_PASSED : RULE_BROKEN;
    if (outcome->status == RULE_BROKEN)
        rule_tally_show_keys(&check->tallies[TARGET][position], check->target_plan, outcome->keys);
    else
        g_ptr_array_set_size(outcome->keys, 0);
    return true;
}

static bool has_source_columns(const Plan *plan, const RowRule *rule)
{
    for (guint i = 0; i < rule->columns->len; i++)
        if (plan_column(plan, row_rule_column(rule, i))->mapping->target_only)
            return false;
    return true;
}

static bool query_source(RuleCheck *check, TableResult *result, GError **error)
{
    g_autofree bool *wanted = g_new0(bool, check->count);
    bool any = false;
    for (guint i = 0; i < check->row_rules->len; i++) {
        const RowRule *rule = check->row_rules->pdata[i];
        wanted[rule->position] = ((const RuleResult *)result->rules->pdata[rule->position])->status == RULE_BROKEN &&
                                 !check->tallies[SOURCE][rule->position].known &&
                                 has_source_columns(check->target_plan, rule);
        any = any || wanted[rule->position];
    }
    if (!any)
        return true;
    GError *failure = NULL;
    g_autoptr(GPtrArray) rules = row_rules_new();
    g_autoptr(Plan) plan = plan_row_rules(check->plan, wanted, SOURCE, check->now, rules, &failure);
    const RuleReader reader = reader_of(check, plan, SOURCE);
    if (plan != NULL && row_rules_query(&reader, rules, check->tallies[SOURCE], &failure))
        return true;
    return excuse_source(result, failure, error);
}

bool rule_check_finish(RuleCheck *check, TableResult *result, GError **error)
{
    int64_t rows = 0;
    if (!count_rows(check, result, TARGET, &rows, error) || !query_target(check, result, error))
        return false;
    for (guint i = 0; i < check->count; i++)
        if (!run_rule(check, i, rows, result, error))
            return false;
    if (!query_source(check, result, error))
        return false;
    result->severity_before_rules = result->severity;
    for (guint i = 0; i < check->count; i++) {
        const Rule *rule = spec_rule(check->plan->spec, i);
        RuleResult *outcome = result->rules->pdata[i];
        if (outcome->status == RULE_BROKEN && rule_tests_rows(rule))
            outcome->origin = rule_origin_of(outcome->failing, failing_rows(rule, &check->tallies[SOURCE][i]), result);
        rule_grade(rule, outcome, result);
    }
    return true;
}

static bool try_row_rule(ResourceBudget *budget, const Plan *whole, guint position, GError **error)
{
    g_autofree bool *wanted = g_new0(bool, spec_rule_count(whole->spec));
    wanted[position] = true;
    g_autoptr(GPtrArray) rules = row_rules_new();
    g_autoptr(Plan) plan = plan_row_rules(whole, wanted, TARGET, clock_now() / G_USEC_PER_SEC, rules, error);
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

void rules_validate(ResourceBudget *budget, const Plan *plan, GPtrArray *problems)
{
    for (guint i = 0; i < spec_rule_count(plan->spec); i++) {
        g_autoptr(GError) error = NULL;
        if (!try_rule(budget, plan, i, &error))
            g_ptr_array_add(problems, g_strdup(error->message));
    }
}
