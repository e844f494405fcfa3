/*
 * Row rules ride on the first pass of each side that is streamed whole. What is left of the target is queried through a
 * column plan. The source is queried only for the origin of a broken rule, and not if its rows are known to be the
 * target's. If that query fails, the origin is unknown and the verdict stands.
 */
#include "checks/rules/rule_check.h"

#include "checks/plan/column_plan.h"
#include "checks/rules/query_rule.h"
#include "checks/rules/references.h"
#include "checks/rules/row_rule_queries.h"
#include "checks/rules/row_tester.h"
#include "checks/rules/rule_grade.h"
#include "common/clock.h"

/* The row rules that one side's first pass tests. */
typedef struct {
    GPtrArray *rules; /* RowRule, of the check's plan */
    char *fingerprint;
    RowObserver observer;
} RidingRules;

struct RuleCheck {
    ResourceBudget *budget;
    const Plan *plan;
    guint count;
    int64_t now;          /* Unix seconds */
    Plan *target_plan;    /* the key, and the columns of all row rules */
    GPtrArray *row_rules; /* RowRule, of target_plan */
    RidingRules riding[SIDES];
    RuleTally *tallies[SIDES];
};

void rule_check_free(RuleCheck *check)
{
    if (check == NULL)
        return;
    for (Side side = SOURCE; side < SIDES; side++) {
        rule_tallies_free(check->tallies[side], check->count);
        g_ptr_array_unref(check->riding[side].rules);
        g_free(check->riding[side].fingerprint);
    }
    g_ptr_array_unref(check->row_rules);
    plan_free(check->target_plan);
    g_free(check);
}

/* Whether rows that the comparison finds equal have the very same values in the rule's columns. */
static bool is_compared_exactly(const Plan *plan, const Rule *rule)
{
    for (char *const *name = rule->columns; *name != NULL; name++) {
        const ssize_t column = plan_tested_column(plan, *name);
        if (column == NO_COLUMN || (size_t)column >= plan->role_end[ROLE_HASHED] ||
            plan_column(plan, (size_t)column)->mapping->rule.tolerance != NULL)
            return false;
    }
    return plan->request.level == LEVEL_L3 && plan->sample.divisor == 0 && request_reads_source(&plan->request);
}

/* `unique` costs as much as all the others together, so it skips a source that L3 may find equal to the target. */
static bool can_ride(const Plan *plan, const Rule *rule, Side side)
{
    return request_reads_source(&plan->request) && plan->sample.divisor == 0 && row_rule_fits(plan, rule) &&
           !(side == SOURCE && rule->kind == RULE_UNIQUE && is_compared_exactly(plan, rule));
}

static bool choose_riding(RuleCheck *check, Side side, GError **error)
{
    RidingRules *riding = &check->riding[side];
    for (guint i = 0; i < check->count; i++)
        if (can_ride(check->plan, spec_rule(check->plan->spec, i), side) &&
            !row_rules_add(riding->rules, check->plan, i, check->now, error))
            return false;
    riding->fingerprint = row_tester_fingerprint(riding->rules);
    riding->observer = row_tester_observer(riding->rules, riding->fingerprint);
    return true;
}

RuleCheck *rule_check_new(ResourceBudget *budget, const Plan *plan, GError **error)
{
    g_autoptr(RuleCheck) check = g_new(RuleCheck, 1);
    *check = (RuleCheck){.budget = budget,
                         .plan = plan,
                         .count = spec_rule_count(plan->spec),
                         .now = clock_now() / G_USEC_PER_SEC,
                         .row_rules = row_rules_new()};
    for (Side side = SOURCE; side < SIDES; side++) {
        check->tallies[side] = rule_tallies_new(check->count);
        check->riding[side].rules = row_rules_new();
    }
    check->target_plan = row_rules_plan(plan, NULL, TARGET, check->now, check->row_rules, error);
    if (check->target_plan == NULL || !choose_riding(check, SOURCE, error) || !choose_riding(check, TARGET, error))
        return NULL;
    return g_steal_pointer(&check);
}

const RowObserver *rule_check_observer(const RuleCheck *check, Side side)
{
    return check != NULL && check->riding[side].rules->len > 0 ? &check->riding[side].observer : NULL;
}

static int64_t failing_rows(const Rule *rule, const RuleTally *tally)
{
    if (!tally->known)
        return COUNT_UNKNOWN;
    return rule->kind == RULE_FRESH ? tally->rows == 0 : tally->rows;
}

bool rule_check_take_scan(RuleCheck *check, Side side, const ScanOutput *output, GError **error)
{
    const GPtrArray *rules = check->riding[side].rules;
    for (guint i = 0; i < rules->len; i++)
        check->tallies[side][((const RowRule *)rules->pdata[i])->position].known = true;
    return row_tester_collect(output->observed, check->tallies[side], check->count, error);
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
    if (!request_reads_source(&check->plan->request) || rule->referenced->spares_source || sample->rows == 0)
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
        return query_rule_run(check->budget, check->target_plan, rule, outcome, result->statements, error);
    default:
        outcome->failing = failing_rows(rule, &check->tallies[TARGET][position]);
        return true;
    }
}

/* A table that does not exist would otherwise be waited for without end. */
static bool mark_as_waiting(const RuleCheck *check, const Rule *rule, RuleResult *outcome, GError **error)
{
    outcome->status = RULE_WAITING;
    outcome->failing = outcome->rows = COUNT_UNKNOWN;
    g_autoptr(ReferencePlan) plan = reference_plan_new(check->budget, check->plan, rule, TARGET, error);
    return plan != NULL || rule_fail(rule, error);
}

static bool run_rule(const RuleCheck *check, guint position, int64_t rows, TableResult *result, GError **error)
{
    const Rule *rule = spec_rule(check->plan->spec, position);
    const char *const *waiting = check->plan->request.waiting_rules;
    RuleResult *outcome = rule_results_add(result->rules, rule->name, rule->kind);
    outcome->severity = rule->severity;
    if (waiting != NULL && g_strv_contains(waiting, rule->name))
        return mark_as_waiting(check, rule, outcome, error);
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

static bool has_equal_rows(const TableResult *result)
{
    const int64_t *rows = result->rows.kind;
    return rows[ROW_MISSING] == 0 && rows[ROW_EXTRA] == 0 && rows[ROW_CHANGED] == 0;
}

static bool query_source(RuleCheck *check, TableResult *result, GError **error)
{
    g_autofree bool *wanted = g_new0(bool, check->count);
    bool any = false;
    for (guint i = 0; i < check->row_rules->len; i++) {
        const RowRule *rule = check->row_rules->pdata[i];
        RuleTally *tally = &check->tallies[SOURCE][rule->position];
        if (!tally->known && has_equal_rows(result) && is_compared_exactly(check->plan, rule->rule)) {
            tally->rows = check->tallies[TARGET][rule->position].rows;
            tally->known = true;
        }
        wanted[rule->position] = ((const RuleResult *)result->rules->pdata[rule->position])->status == RULE_BROKEN &&
                                 !tally->known && has_source_columns(check->target_plan, rule);
        any = any || wanted[rule->position];
    }
    if (!any)
        return true;
    GError *failure = NULL;
    g_autoptr(GPtrArray) rules = row_rules_new();
    g_autoptr(Plan) plan = row_rules_plan(check->plan, wanted, SOURCE, check->now, rules, &failure);
    const RuleReader reader = reader_of(check, plan, SOURCE);
    if (plan != NULL && row_rules_query(&reader, rules, check->tallies[SOURCE], &failure))
        return true;
    return excuse_source(result, failure, error);
}

static void grade_rules(const RuleCheck *check, TableResult *result)
{
    result->severity_before_rules = result->severity;
    for (guint i = 0; i < result->rules->len; i++) {
        const Rule *rule = spec_rule(check->plan->spec, i);
        RuleResult *outcome = result->rules->pdata[i];
        if (outcome->status == RULE_BROKEN && rule_tests_rows(rule))
            outcome->origin = rule_origin_of(outcome->failing, failing_rows(rule, &check->tallies[SOURCE][i]), result);
        rule_grade(rule, waivers_find(check->plan->request.waivers, WAIVER_RULE, rule->name), outcome, result);
    }
}

bool rule_check_finish(RuleCheck *check, TableResult *result, GError **error)
{
    int64_t rows = 0;
    if (!count_rows(check, result, TARGET, &rows, error) || !query_target(check, result, error))
        return false;
    GError *failure = NULL;
    for (guint i = 0; i < check->count && (failure == NULL || error_is_refusal(failure)); i++) {
        g_autoptr(GError) own = NULL;
        if (!run_rule(check, i, rows, result, &own) && (failure == NULL || !error_is_refusal(own))) {
            g_clear_error(&failure);
            failure = g_steal_pointer(&own);
        }
    }
    const bool ok = failure == NULL && query_source(check, result, &failure);
    grade_rules(check, result);
    if (!ok)
        g_propagate_error(error, failure);
    return ok;
}
