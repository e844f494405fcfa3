#include "checks/run/superseded.h"

#include "checks/match/measures.h"
#include "checks/model/result_spool.h"
#include "checks/pushdown/checksum_digest.h"
#include "checks/run/count.h"
#include "checks/run/record_waivers.h"
#include "checks/verdict/grade.h"
#include "checks/verdict/unusual_size.h"
#include "common/format.h"
#include "common/units.h"

#include <math.h>

/*
 * A target's double is rounded to 32 bits when the source's column is a 32-bit float. A record that lacks the source's
 * type may hold a sum of such values, so it is compared within this relative error.
 */
#define FLOAT32_PRECISION 1e-6

/* Which side of its record the target now resembles. */
typedef enum { LIKE_TARGET, LIKE_SOURCE, LIKE_NEITHER } Likeness;

/* The target as it is now. */
typedef struct {
    const Plan *plan;
    const TableResult *record;
    int64_t rows;
    char *digest;          /* or NULL */
    GPtrArray *sums;       /* strings, in the order of the plan's; empty if the rows were only counted */
    int64_t unhashed_rows; /* see ChecksumDigest */
} TargetSummary;

static void target_summary_clear(TargetSummary *target)
{
    g_free(target->digest);
    g_ptr_array_unref(target->sums);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TargetSummary, target_summary_clear)

static bool scan_target(ResourceBudget *budget, TargetSummary *target, GError **error)
{
    const Plan *plan = target->plan;
    g_autoptr(Spill) spill = spill_new(budget);
    g_auto(SideScan) source = side_scan_empty(plan, SOURCE, spill);
    g_auto(SideScan) scan = side_scan_empty(plan, TARGET, spill);
    g_auto(Measures) measures = {0};
    const Pass pass = {.plan = plan, .kind = PASS_DIGEST, .totals_only = true};
    if (!scan_sides(&pass, (SideScan *[]){NULL, &scan}, NULL, error))
        return false;
    if (!measures_merge(&measures, plan, (SideScan[]){source, scan}, false, error))
        return false;
    target->rows = scan.output.rows;
    if (plan->no_digest_reason == NULL)
        target->digest = partition_digest_text(scan.output.digest);
    for (guint i = 0; i < plan->sums->len; i++)
        g_ptr_array_add(target->sums, total_text(&measures.sums[i].total[TARGET]));
    return true;
}

static bool hash_at_target(ResourceBudget *budget, TargetSummary *target, GError **error)
{
    ChecksumDigest found = {0};
    const bool ok = checksum_digest_fetch(budget, target->plan, target->plan->recorded_hash, &found, error);
    target->digest = found.digest;
    target->rows = found.rows;
    target->unhashed_rows = found.unhashed_rows;
    return ok;
}

/* Sums alone are not worth streaming more than max_stream_rows from a cluster. */
static bool read_target(ResourceBudget *budget, TargetSummary *target, GError **error)
{
    const Plan *plan = target->plan;
    if (plan->relations[TARGET]->len == 0)
        return true;
    if (plan->recorded_hash != HASH_AUTO)
        return hash_at_target(budget, target, error);
    const bool sums_on_cluster =
        plan->no_digest_reason != NULL && plan_relation(plan, TARGET, 0)->dialect->prefers_pushdown;
    if (plan->columns->len > 0 && !sums_on_cluster)
        return scan_target(budget, target, error);
    g_auto(Counts) counts = {0};
    if (!count_both_sides(budget, plan, &counts, error))
        return false;
    target->rows = counts.side[TARGET];
    if (plan->columns->len == 0 || (uint64_t)target->rows > plan->spec->max_stream_rows)
        return true;
    return scan_target(budget, target, error);
}

static const PlanColumn *summed_column(const TargetSummary *target, guint sum)
{
    return plan_column(target->plan, g_array_index(target->plan->sums, size_t, sum));
}

static const Metric *recorded_sum(const TargetSummary *target, guint sum)
{
    return result_find_sum(target->record, summed_column(target, sum)->name);
}

static bool has_same_sum(const TargetSummary *target, guint sum, Side side)
{
    const char *then = recorded_sum(target, sum)->value[side];
    const char *now = target->sums->pdata[sum];
    const DbType *const *types = summed_column(target, sum)->comparison.types;
    if (then == NULL || types[SOURCE]->kind != TYPE_ANY || types[TARGET]->kind != TYPE_FLOAT64)
        return g_strcmp0(then, now) == 0;
    const double recorded = g_ascii_strtod(then, NULL);
    return fabs(g_ascii_strtod(now, NULL) - recorded) <= FLOAT32_PRECISION * fabs(recorded);
}

/* A sample's count only estimates the partition's. */
static bool has_same_totals(const TargetSummary *target, Side side)
{
    const TableResult *record = target->record;
    if (record->sampled < 1)
        return side == TARGET &&
               !size_differs_beyond_chance((double)record->rows.side[side], (double)target->rows * record->sampled) &&
               (target->rows > 0 || record->rows.side[side] == 0);
    for (guint i = 0; i < target->sums->len; i++)
        if (!has_same_sum(target, i, side))
            return false;
    return target->rows == record->rows.side[side];
}

/* That side's digest on its day, if there is one that the target's can be compared with; else NULL. */
static const char *recorded_digest(const TargetSummary *target, Side side)
{
    const Metric *metric = result_find_metric(target->record, "digest");
    return metric != NULL && target->digest != NULL ? metric->value[side] : NULL;
}

static bool is_like(const TargetSummary *target, Side side)
{
    const char *digest = recorded_digest(target, side);
    return digest != NULL ? strcmp(digest, target->digest) == 0 : has_same_totals(target, side);
}

/* A digest that equals its record's is evidence under any release; one that does not may only be spelled otherwise. */
static void drop_digest_if_inconclusive(TargetSummary *target)
{
    if (target->plan->record_read_otherwise && g_strcmp0(target->digest, recorded_digest(target, SOURCE)) != 0 &&
        g_strcmp0(target->digest, recorded_digest(target, TARGET)) != 0)
        g_clear_pointer(&target->digest, g_free);
}

static void swap_lists(GPtrArray **first, GPtrArray **second)
{
    GPtrArray *kept = *first;
    *first = *second;
    *second = kept;
}

/* This and take_verdict move their fields out of `record`. */
static void take_description(TableResult *result, TableResult *record)
{
    swap_lists(&result->key_columns, &record->key_columns);
    swap_lists(&result->covered, &record->covered);
    swap_lists(&result->uncovered, &record->uncovered);
    swap_lists(&result->ignored, &record->ignored);
    swap_lists(&result->schema, &record->schema);
    result->relation[SOURCE] = g_steal_pointer(&record->relation[SOURCE]);
    result->level = record->level;
    result->as_of = record->as_of;
}

/* Rules are run again: they may have changed, or test columns that are in no digest. */
static void drop_rules(TableResult *record)
{
    for (guint i = 0; i < record->rules->len; i++) {
        const RuleResult *rule = record->rules->pdata[i];
        guint finding = 0;
        if (rule->status != RULE_BROKEN)
            continue;
        record->severity = record->severity_before_rules;
        if (rule->message != NULL &&
            g_ptr_array_find_with_equal_func(record->findings, rule->message, g_str_equal, &finding))
            g_ptr_array_remove_index(record->findings, finding);
    }
}

static void take_verdict(TableResult *result, TableResult *record)
{
    swap_lists(&result->metrics, &record->metrics);
    difference_list_unref(result->difference_list);
    result->difference_list = difference_list_ref(record->difference_list);
    swap_lists(&result->column_rows, &record->column_rows);
    swap_lists(&result->causes, &record->causes);
    swap_lists(&result->findings, &record->findings);
    result->status = record->status;
    result->severity = record->severity;
    result->rows = record->rows;
    result->examined_rows = record->examined_rows;
    result->lower_bounds = record->lower_bounds;
    result->sampled = record->sampled;
}

/* The record may be from before a column was masked, and then has its values in clear. */
static void drop_row_values_if_masked(const TableSpec *spec, TableResult *result)
{
    bool masked = false;
    for (guint i = 0; i < result->covered->len; i++)
        masked = masked || spec_masks_loosely(spec->mask_columns, result->covered->pdata[i]);
    if (!masked)
        return;
    result_drop_differences(result);
    for (guint i = result->metrics->len; i-- > 0;) {
        const Metric *metric = result->metrics->pdata[i];
        const bool is_sum = g_str_has_prefix(metric->name, "sum:");
        if (metric->holds_row_value ||
            (is_sum && spec_masks_loosely(spec->mask_columns, metric->name + strlen("sum:"))))
            g_ptr_array_remove_index(result->metrics, i);
    }
}

/* The source as it was on its day, against the target now. */
static void report_totals(const TargetSummary *target, TableResult *result)
{
    const TableResult *record = target->record;
    result->rows.side[SOURCE] = record->rows.side[SOURCE] == COUNT_UNKNOWN
                                    ? COUNT_UNKNOWN
                                    : llround((double)record->rows.side[SOURCE] / record->sampled);
    result->rows.side[TARGET] = target->rows;
    grade_add_counts(result, "rows", result->rows.side);
    for (guint i = 0; i < target->sums->len; i++) {
        const Metric *sum = recorded_sum(target, i);
        const bool masked = summed_column(target, i)->masked;
        result_add_metric(result, sum->name, masked ? MASKED : sum->value[SOURCE],
                          masked ? MASKED : target->sums->pdata[i]);
    }
    if (target->digest != NULL)
        result_add_metric(result, "digest", recorded_digest(target, SOURCE), target->digest);
}

static void report_restored(const TargetSummary *target, TableResult *result)
{
    report_totals(target, result);
    if (target->record->rows.side[TARGET] == 0)
        g_ptr_array_set_size(result->schema, 0); /* the table itself may have been absent */
    grade_schema(target->plan, result);          /* a column that the target lacked is in no digest */
    if (result->level == LEVEL_L1 || target->record->rows.kind[ROW_MISSING] == COUNT_UNKNOWN)
        return;
    result->rows.kind[ROW_MISSING] = result->rows.kind[ROW_EXTRA] = result->rows.in_flight = result->rows.waived = 0;
    result->rows.kind[ROW_CHANGED] = result->level == LEVEL_L3 ? 0 : COUNT_UNKNOWN;
}

static void report_rewritten(const TargetSummary *target, const char *measure, TableResult *result)
{
    const int64_t rows_then = llround((double)target->record->rows.side[TARGET] / target->record->sampled);
    report_totals(target, result);
    g_autofree char *evidence = g_strdup_printf(
        "by its %s, it is neither the target nor the source of its day; it had %s%s, and has %s%s", measure,
        target->record->sampled < 1 ? "about " : "", show_rows(rows_then).text, show_count(target->rows).text,
        target->digest == NULL && target->rows > 0 ? ". A filter that has changed since would do the same" : "");
    grade_rewritten(target->plan, rows_then, evidence, result);
}

/* Counts and sums cannot clear a difference that was found row by row. */
static void lower_to_counts(const TargetSummary *target, TableResult *result)
{
    result->level = LEVEL_L1;
    for (guint i = result->covered->len; i-- > 0;) {
        bool summed = false;
        for (guint sum = 0; sum < target->sums->len; sum++)
            summed = summed || strcmp(summed_column(target, sum)->name, result->covered->pdata[i]) == 0;
        if (!summed)
            g_ptr_array_insert(result->uncovered, 0, g_ptr_array_steal_index(result->covered, i));
    }
}

static const char *why_only_totals(const TargetSummary *target)
{
    if (target->plan->relations[TARGET]->len == 0)
        return "the target has no such table";
    if (target->record->sampled < 1)
        return "its record is of a sample, so the count is only estimated";
    if (target->digest != NULL)
        return "its record has no digest of the target";
    if (target->plan->no_digest_reason != NULL)
        return target->plan->no_digest_reason;
    return "its digest differs, but its record is of another release, which read some of its types otherwise";
}

/* A later signal has given another count than the one that the record was held against. */
static bool has_new_count(const TargetSummary *target)
{
    return target->plan->request.signal_rows != COUNT_UNKNOWN &&
           result_find_metric(target->record, "signal_rows") != NULL;
}

static Likeness likeness_of(const TargetSummary *target)
{
    const bool only_counted = g_strcmp0(target->record->method, "count") == 0;
    const bool has_source_digest = recorded_digest(target, SOURCE) != NULL;
    const bool has_target_digest = recorded_digest(target, TARGET) != NULL;
    const bool like_source = is_like(target, SOURCE);
    /* The source's digest is better evidence than the target's totals, or than a verdict on a count that was wrong. */
    if (like_source && has_source_digest && !has_target_digest)
        return LIKE_SOURCE;
    if (like_source && (has_source_digest || only_counted) && has_new_count(target))
        return LIKE_SOURCE;
    if (is_like(target, TARGET))
        return LIKE_TARGET;
    return like_source || (!has_target_digest && has_same_totals(target, SOURCE)) ? LIKE_SOURCE : LIKE_NEITHER;
}

bool check_superseded(ResourceBudget *budget, const Plan *plan, TableResult *result, GError **error)
{
    g_auto(TargetSummary)
        target = {.plan = plan, .record = plan->request.record.result, .sums = g_ptr_array_new_with_free_func(g_free)};
    const int64_t started = g_get_monotonic_time();
    if (!read_target(budget, &target, error))
        return false;
    drop_digest_if_inconclusive(&target);
    result->method = g_strdup("history");
    result->reading[TARGET] = g_get_monotonic_time() - started;
    g_autoptr(TableResult) record = result_copy(target.record);
    drop_rules(record);
    take_description(result, record);

    const Likeness likeness = likeness_of(&target);
    const bool by_digest = recorded_digest(&target, TARGET) != NULL ||
                           (recorded_digest(&target, SOURCE) != NULL && is_like(&target, SOURCE));
    const char *measure = by_digest ? "digest" : target.sums->len > 0 ? "count and sums" : "count";
    g_autofree char *day = instant_local_text(record->started_at, plan->spec->timezone);
    result_note(result,
                plan->request.record.is_newest
                    ? "a snapshot: it was compared with its check of %.16s, and not with today's source"
                    : "a superseded snapshot: it was compared with its check of %.16s, and the source was not read",
                day);
    if (!by_digest)
        result_note(result, "it was compared only by its count and sums%s: %s", target.sums->len > 0 ? "" : " (none)",
                    why_only_totals(&target));
    if (target.unhashed_rows > 0)
        result_note(result, "the server cannot hash %s, which the digest only counts",
                    show_rows(target.unhashed_rows).text);
    if (!by_digest && !(likeness == LIKE_TARGET && record->status == STATUS_DIFFER))
        lower_to_counts(&target, result);

    if (likeness == LIKE_TARGET) {
        take_verdict(result, record);
        record_apply_waivers(plan, record->waivers, result);
        drop_row_values_if_masked(plan->spec, result);
        result_note(result, "by its %s it is unchanged, so that verdict stands", measure);
    } else if (likeness == LIKE_SOURCE) {
        report_restored(&target, result);
        result_note(result, "by its %s it now holds what the source did then", measure);
    } else {
        report_rewritten(&target, measure, result);
    }
    grade_signal_rows(plan, target.rows, result);
    return true;
}
