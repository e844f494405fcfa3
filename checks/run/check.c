#include "checks/run/check.h"

#include "checks/plan/schema.h"
#include "checks/run/count.h"
#include "checks/run/diff_rows.h"
#include "checks/run/superseded.h"
#include "checks/run/waived_counts.h"
#include "checks/scan/checkpoint.h"
#include "checks/values/threshold.h"
#include "checks/verdict/causes.h"
#include "checks/verdict/grade.h"
#include "checks/verdict/soft_deletes.h"
#include "common/format.h"
#include "common/interrupt.h"

static void report_counts(const Plan *plan, const Counts *counts, TableResult *result)
{
    result->method = g_strdup(count_method_name(&plan->request));
    result->sampled = 1;
    while (result->covered->len > 0)
        g_ptr_array_add(result->uncovered, g_ptr_array_steal_index(result->covered, 0));
    for (Side side = SOURCE; side < SIDES; side++) {
        result->rows.side[side] = counts->side[side];
        result->reading[side] = counts->elapsed[side];
    }
    if (plan->request.baseline_reason != NULL)
        result->rows.side[SOURCE] = plan->request.signal_rows;
    for (guint i = 0; i < plan->relations[SOURCE]->len && plan_is_sharded(plan); i++)
        counts_add(result->shard_rows, plan_relation(plan, SOURCE, i)->label, counts->shards[i]);
    result->rows.waived = ABS(result->waived_gap);
    grade_add_counts(result, "rows", result->rows.side);
}

static bool check_absent_table(ResourceBudget *budget, const Plan *plan, TableResult *result, GError **error)
{
    g_auto(Counts) counts = {0};
    if (!plan->request.schema_only) {
        if (!count_both_sides(budget, plan, &counts, error))
            return false;
        counts.side[TARGET] = 0;
        report_counts(plan, &counts, result);
    }
    if (!plan->request.schema_only && plan->request.level > LEVEL_L1 && plan->request.baseline_reason == NULL)
        result->rows = (RowCounts){.side[SOURCE] = counts.side[SOURCE], .kind[ROW_MISSING] = counts.side[SOURCE]};
    grade_absent_table(plan, result);
    return true;
}

static bool check_against_signal(ResourceBudget *budget, const Plan *plan, TableResult *result, GError **error)
{
    if (plan->request.signal_rows == COUNT_UNKNOWN)
        return FAIL(error, ERROR_USAGE,
                    "the signal has no `rows` to check the target against (%s); send it with --rows",
                    plan->request.baseline_reason);
    g_auto(Counts) counts = {0};
    if (!count_both_sides(budget, plan, &counts, error))
        return false;
    result->level = LEVEL_L1;
    report_counts(plan, &counts, result);
    result_note(result, "only the target's count was checked, against the signal's: %s", plan->request.baseline_reason);
    if (waivers_have_kind(plan->request.waivers, WAIVER_KEY))
        result_note(result, "waivers of keys were not applied: without the source, nothing shows which rows differ");
    causes_from_counts(plan, result->rows.side[SOURCE], result->rows.side[TARGET], result);
    return true;
}

static bool is_far_off(const char *threshold, const Counts *counts, int64_t waived_gap)
{
    g_auto(Ratio) difference = ratio_of_count(ABS(counts->side[SOURCE] - counts->side[TARGET] - waived_gap));
    g_auto(Ratio) whole = ratio_of_count(counts->side[SOURCE]);
    return mpq_sgn(&difference) > 0 && threshold_compare(threshold, &difference, &whole) >= 0;
}

static bool check_rows(ResourceBudget *budget, const Plan *plan, RuleCheck *rules, TableResult *result, GError **error)
{
    const bool counts_only = plan->role_end[ROLE_MEASURED] == 0;
    const char *stop = plan->spec->stop_on_count;
    g_auto(Counts) counts = {0};
    if ((counts_only || stop != NULL) && !count_both_sides(budget, plan, &counts, error))
        return false;
    if (!counts_only && (stop == NULL || !is_far_off(stop, &counts, 0)))
        return diff_rows(budget, plan, NULL, rules, result, error);
    if (!count_waived_keys(budget, plan, &counts, result, error))
        return false;
    if (!counts_only && !is_far_off(stop, &counts, result->waived_gap))
        return diff_rows(budget, plan, NULL, rules, result, error);
    if (!counts_only) {
        result_note(result,
                    "stopped after counting, since the counts are %s or more apart (stop_on_count); %s was not run",
                    stop, level_name(result->level));
        result->level = LEVEL_L1;
    }
    report_counts(plan, &counts, result);
    grade_counts(plan, result);
    if (counts.side[SOURCE] - result->waived_gap != counts.side[TARGET])
        causes_from_counts(plan, counts.side[SOURCE], counts.side[TARGET], result);
    return soft_deletes_find(budget, plan, NULL, result, error);
}

static bool count_target(ResourceBudget *budget, const Plan *plan, TableResult *result, GError **error)
{
    g_auto(Counts) counts = {0};
    if (!count_both_sides(budget, plan, &counts, error))
        return false;
    report_counts(plan, &counts, result);
    return true;
}

static bool compare(ResourceBudget *budget, const Plan *plan, RuleCheck *rules, TableResult *result, GError **error)
{
    const CheckRequest *request = &plan->request;
    if (request->record.result != NULL)
        return check_superseded(budget, plan, result, error);
    if (request_reads_source(request)) {
        schema_compare(plan, result);
        grade_schema(plan, result);
    }
    if (request->schema_only) {
        result->method = g_strdup("schema");
        result_note(result, "only the definitions were compared, and no rows");
        return true;
    }
    const bool ok = plan->spec->rules_only             ? count_target(budget, plan, result, error)
                    : request->baseline_reason != NULL ? check_against_signal(budget, plan, result, error)
                                                       : check_rows(budget, plan, rules, result, error);
    if (ok)
        grade_volume(plan, result);
    return ok;
}

/* The error that one rule makes of the result must not hide what the comparison or another rule has found. */
static bool finish_rules(RuleCheck *rules, TableResult *result, GError **error)
{
    if (rule_check_finish(rules, result, error))
        return true;
    if (result->findings->len == 0)
        return false;
    return FAIL_WITHIN(error, "%s; and the check is not complete: ", (const char *)result->findings->pdata[0]);
}

static bool check(ResourceBudget *budget, const CheckRequest *request, const PlanObserver *observer,
                  TableResult *result, GError **error)
{
    g_autoptr(Plan) plan = plan_new(request, PLAN_FOR_CHECK);
    if (!plan_make(plan, error))
        return false;
    plan_describe(plan, result);
    if (observer != NULL)
        observer->see(observer->context, plan);
    const bool has_target = plan->relations[TARGET]->len > 0;
    if (!has_target && request->table->rules_only) {
        g_autofree char *absence = plan_absent_target(plan);
        return FAIL(error, ERROR_USAGE, "%s", absence);
    }
    if (!has_target && request->record.result == NULL)
        return check_absent_table(budget, plan, result, error);
    g_autoptr(RuleCheck) rules = NULL;
    if (has_target && !request->schema_only && spec_rule_count(plan->spec) > 0 &&
        (rules = rule_check_new(budget, plan, error)) == NULL)
        return false;
    if (!compare(budget, plan, rules, result, error))
        return false;
    return rules == NULL || finish_rules(rules, result, error);
}

static TableResult *check_once(ResourceBudget *budget, const CheckRequest *request, const PlanObserver *observer,
                               GTimeSpan delay)
{
    TableResult *result = result_new(request->table, request->partition);
    result->level = request->level;
    result->as_of = request->as_of;
    g_autoptr(GError) error = NULL;
    bool ok = interrupt_sleep(delay, &error);
    if (ok)
        ok = check(budget, request, observer, result, &error);
    if (!ok) {
        const Severity found = result->severity;
        result_fail(result, error);
        if (spec_rule_count(request->table) > 0)
            result->severity = MAX(result->severity, found);
        if (error_connection(error) != NULL && !result->interrupted)
            result->unreachable = g_utf8_make_valid(error_connection(error), -1);
    }
    /* Whatever checks this partition next, a recheck included, must read it as it is then. */
    if (!result->interrupted)
        checkpoint_discard(request);
    return result;
}

TableResult *check_table(ResourceBudget *budget, const CheckRequest *request)
{
    return check_table_observed(budget, request, NULL);
}

TableResult *check_table_observed(ResourceBudget *budget, const CheckRequest *request, const PlanObserver *observer)
{
    const int64_t started = g_get_monotonic_time();
    const int64_t started_at = g_get_real_time();
    TableResult *result = check_once(budget, request, observer, 0);

    /* An empty sample proves nothing, and a table so small costs nothing to read whole. */
    TableSpec whole = *request->table;
    CheckRequest again = *request;
    if (result->sampled < 1 && result->rows.side[SOURCE] == 0 && result->rows.side[TARGET] == 0) {
        whole.sample = 1;
        again.table = &whole;
        result_free(result);
        result = check_once(budget, &again, observer, 0);
    }
    /* A recheck reads the differing rows again. Where rows were not paired, none is known, so it repeats the check. */
    if (whole.recheck > 0 && result->status == STATUS_DIFFER && result->rows.kind[ROW_MISSING] == COUNT_UNKNOWN &&
        !request->schema_only) {
        result_free(result);
        result = check_once(budget, &again, observer, whole.recheck);
        result_note(result, "it differed at first, and was checked again after %s",
                    show_span(whole.recheck / G_TIME_SPAN_SECOND).text);
    }
    result->started_at = started_at;
    result->elapsed = g_get_monotonic_time() - started;
    return result;
}
