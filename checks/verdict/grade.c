#include "checks/verdict/grade.h"

#include "checks/values/threshold.h"
#include "common/format.h"
#include "common/names.h"

#include <inttypes.h>
#include <math.h>

static const Thresholds default_row_thresholds = {.warning = "0.1%", .critical = "5%"};
static const Thresholds default_sum_thresholds = {.warning = "0.1%", .critical = "1%"};

/* Up to this many rows in flight are normal, whatever share of a small table they are. */
enum { FEW_IN_FLIGHT = 100 };

void grade_add_counts(TableResult *result, const char *name, const int64_t counts[SIDES])
{
    char texts[SIDES][24];
    for (Side side = SOURCE; side < SIDES; side++)
        g_snprintf(texts[side], sizeof texts[side], "%" PRId64, counts[side]);
    result_add_metric(result, name, counts[SOURCE] != COUNT_UNKNOWN ? texts[SOURCE] : NULL,
                      counts[TARGET] != COUNT_UNKNOWN ? texts[TARGET] : NULL);
}

static Thresholds with_defaults(const Thresholds *own, const Thresholds *defaults)
{
    return (Thresholds){.warning = own->warning != NULL ? own->warning : defaults->warning,
                        .critical = own->critical != NULL ? own->critical : defaults->critical};
}

static Severity severity_of(const Thresholds *own, const Thresholds *defaults, const Ratio *difference,
                            const Ratio *whole)
{
    const Thresholds thresholds = with_defaults(own, defaults);
    if (threshold_compare(thresholds.critical, difference, whole) >= 0)
        return SEVERITY_CRITICAL;
    return threshold_compare(thresholds.warning, difference, whole) >= 0 ? SEVERITY_WARNING : SEVERITY_MINOR;
}

static Severity severity_of_share(const Thresholds *own, int64_t rows, int64_t of)
{
    g_auto(Ratio) difference = ratio_of_count(rows);
    g_auto(Ratio) whole = ratio_of_count(of);
    return severity_of(own, &default_row_thresholds, &difference, &whole);
}

static bool one_row_is_critical(const TableSpec *spec)
{
    return spec->level == LEVEL_L3 && spec->rows.warning == NULL && spec->rows.critical == NULL;
}

static Severity severity_of_rows(const TableSpec *spec, int64_t rows, int64_t of)
{
    return one_row_is_critical(spec) ? SEVERITY_CRITICAL : severity_of_share(&spec->rows, rows, of);
}

void grade_fill_thresholds(TableSpec *spec)
{
    if (one_row_is_critical(spec))
        spec->rows.critical = "1";
    if (spec_grades_extra_apart(spec))
        spec->extra = with_defaults(&spec->extra, &default_row_thresholds);
    spec->rows = with_defaults(&spec->rows, &default_row_thresholds);
    spec->sum = with_defaults(&spec->sum, &default_sum_thresholds);
}

/* For two counts that differ, where no rows were paired. */
static Severity severity_of_gap(const TableSpec *spec, int64_t expected, int64_t found)
{
    return found > expected && spec_grades_extra_apart(spec)
               ? severity_of_share(&spec->extra, found - expected, expected)
               : severity_of_rows(spec, ABS(expected - found), expected);
}

/* Makes the status `differ`, and adds a finding as result_raise() does. */
#define DIFFER(result, ...) ((result)->status = STATUS_DIFFER, result_raise(result, __VA_ARGS__))

#define LACKS_FINDING "the target lacks "
#define DEFINITIONS_FINDING "the definitions differ in "

/* A snapshot's record may name a column that has been ignored since. */
static bool excuse_lost_column(const Plan *plan, const char *column, TableResult *result)
{
    if (name_matches_any(plan->spec->ignore_columns, column))
        return true;
    const Waiver *waiver = waivers_find(plan->request.waivers, WAIVER_COLUMN, column);
    g_autofree char *what = g_strconcat(LACKS_FINDING, column, NULL);
    if (waiver != NULL)
        result_add_waiver(result, waiver, what);
    return waiver != NULL;
}

void grade_schema(const Plan *plan, TableResult *result)
{
    g_autoptr(GString) lost = g_string_new(NULL);
    int64_t others = 0;
    for (guint i = 0; i < result->schema->len; i++) {
        SchemaFinding *finding = result->schema->pdata[i];
        if (!schema_finding_is_lost_column(finding)) {
            others += finding->differs;
            continue;
        }
        finding->differs = !excuse_lost_column(plan, finding->column, result);
        if (finding->differs)
            g_string_append_printf(lost, "%s%s", lost->len > 0 ? ", " : "", finding->column);
    }
    if (lost->len > 0) {
        g_autofree char *evidence =
            g_strconcat("the source has columns that have not reached the target: ", lost->str, NULL);
        DIFFER(result, SEVERITY_WARNING, LACKS_FINDING "%s", lost->str);
        result_add_cause(result, "schema_drift", evidence,
                         "add them to the target and to the sync, and reload; or list them in ignore_columns");
    }
    if (others > 0)
        DIFFER(result, SEVERITY_WARNING, DEFINITIONS_FINDING "%s %s", show_count(others).text,
               others == 1 ? "place" : "places");
}

void grade_forget_schema(TableResult *result)
{
    const guint findings = result->findings->len;
    for (guint i = findings; i-- > 0;)
        if (g_str_has_prefix(result->findings->pdata[i], LACKS_FINDING) ||
            g_str_has_prefix(result->findings->pdata[i], DEFINITIONS_FINDING))
            g_ptr_array_remove_index(result->findings, i);
    g_ptr_array_remove(result->causes, result_find_cause(result, "schema_drift"));
    if (findings > 0 && result->findings->len == 0) {
        result->status = STATUS_MATCH;
        result->severity = SEVERITY_NONE;
    }
}

void grade_ended_waiver(const Plan *plan, const Waiver *waiver, TableResult *result)
{
    const RowCounts *rows = &result->rows;
    const bool by_rows = rows->waived > 0 && rows->waived_measures == 0;
    g_autofree char *subject = waiver_subject(waiver);
    DIFFER(result, by_rows ? severity_of_rows(plan->spec, rows->waived, rows->side[SOURCE]) : SEVERITY_WARNING,
           "%s differed on its day, and the waiver of it has ended", subject);
}

void grade_counts(const Plan *plan, TableResult *result)
{
    const int64_t source = result->rows.side[SOURCE] - MAX(result->waived_gap, 0);
    const int64_t target = result->rows.side[TARGET] + MIN(result->waived_gap, 0);
    if (source != target)
        DIFFER(result, severity_of_gap(plan->spec, source, target), "the target has %s %s than the source's %s (%s)",
               show_rows(ABS(source - target)).text, target < source ? "fewer" : "more", show_count(source).text,
               show_share((double)ABS(source - target), (double)source).text);
}

void grade_signal_rows(const Plan *plan, int64_t target, TableResult *result)
{
    const int64_t signalled = plan->request.signal_rows;
    if (signalled == COUNT_UNKNOWN)
        return;
    grade_add_counts(result, "signal_rows", (int64_t[]){signalled, target});
    /* The sync may or may not have counted the waived rows. */
    const int64_t with_waived = target + result->waived_gap;
    const int64_t found = ABS(signalled - with_waived) < ABS(signalled - target) ? with_waived : target;
    if (signalled != found)
        DIFFER(result, severity_of_gap(plan->spec, signalled, found),
               "the sync reported %s, but the target has %s (%s)", show_rows(signalled).text, show_count(target).text,
               show_share((double)ABS(signalled - target), (double)signalled).text);
}

void grade_volume(const Plan *plan, TableResult *result)
{
    const int64_t signalled = plan->request.signal_rows;
    const int64_t target = result->rows.side[TARGET];
    if (result->sampled >= 1)
        grade_signal_rows(plan, target, result);
    else if (signalled != COUNT_UNKNOWN)
        result_note(result, "the signal's count of rows was not checked, since only a sample was read");
    const bool has_source = !plan->spec->rules_only;
    const int64_t expected = plan->request.baseline_reason != NULL ? signalled : result->rows.side[SOURCE];
    if ((expected == 0 || !has_source) && target == 0 && plan_is_partitioned(plan) && !plan->spec->allow_empty)
        result_raise(result, SEVERITY_WARNING, "the partition is empty%s; set allow_empty if that is normal",
                     has_source ? " on both sides" : "");
}

void grade_absent_table(const Plan *plan, TableResult *result)
{
    const TableSpec *spec = plan->spec;
    g_autofree char *message = plan_absent_target(plan);
    result_add_schema(result, "table", NULL, spec->name, NULL, message)->differs = true;
    const int64_t rows = plan->request.baseline_reason != NULL ? plan->request.signal_rows : result->rows.side[SOURCE];
    DIFFER(result, rows > 0 ? MAX(severity_of_rows(spec, rows, rows), SEVERITY_WARNING) : SEVERITY_WARNING, "%s",
           message);
    result_add_cause(result, "schema_drift", message,
                     "create it and load it; if it goes by another name there, set target_table");
}

void grade_rewritten(const Plan *plan, int64_t rows_then, const char *evidence, TableResult *result)
{
    const int64_t at_least = MAX(ABS(result->rows.side[TARGET] - rows_then), 1);
    const Severity by_rows = severity_of_rows(plan->spec, at_least, rows_then);
    const TableResult *record = plan->request.record.result;
    const Severity then =
        rule_results_count(record->rules, RULE_BROKEN) > 0 ? record->severity_before_rules : record->severity;
    DIFFER(result, MAX(MAX(by_rows, then), SEVERITY_WARNING), "the snapshot is no longer what it was on its day");
    result_add_cause(result, "rewritten", evidence,
                     "find the job that wrote to it, such as a backfill from today's source, and restore it; if it is "
                     "meant to hold today's rows, check it with --force");
}

static int64_t extrapolate(const DiffEvidence *evidence, int64_t rows)
{
    return evidence->extrapolation_factor > 1 ? (int64_t)llround((double)rows * evidence->extrapolation_factor) : rows;
}

/* To end a finding about the kinds that `covers` picks: the rows of those kinds that it leaves out, if any. */
static char *not_counted(const DiffEvidence *evidence, const bool covers[ROW_KINDS])
{
    int64_t in_flight = 0;
    int64_t waived = 0;
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++) {
        in_flight += covers[kind] ? extrapolate(evidence, evidence->classification.in_flight[kind]) : 0;
        waived += covers[kind] ? extrapolate(evidence, evidence->classification.waived[kind]) : 0;
    }
    GString *text = g_string_new(in_flight + waived > 0 ? ", not counting " : "");
    if (in_flight > 0)
        g_string_append_printf(text, "%s in flight%s", show_count(in_flight).text, waived > 0 ? " and " : "");
    if (waived > 0)
        g_string_append_printf(text, "%s waived", show_count(waived).text);
    return g_string_free(text, FALSE);
}

static void grade_rows(const DiffEvidence *evidence, TableResult *result)
{
    const TableSpec *spec = evidence->plan->spec;
    const int64_t source = result->rows.side[SOURCE];
    const char *about = evidence->extrapolation_factor > 1 ? "about " : "";
    const bool apart = spec_grades_extra_apart(spec);
    g_autoptr(GString) kinds = g_string_new(NULL);
    int64_t rows = 0;
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++) {
        const int64_t count = extrapolate(evidence, evidence->graded[kind]);
        if (count == 0 || (kind == ROW_EXTRA && apart))
            continue;
        rows += count;
        g_string_append_printf(kinds, "%s%s %s", kinds->len > 0 ? ", " : "", show_count(count).text,
                               difference_kind_name(kind));
    }
    g_autofree char *others = not_counted(
        evidence, (const bool[ROW_KINDS]){[ROW_MISSING] = true, [ROW_EXTRA] = !apart, [ROW_CHANGED] = true});
    g_autofree char *other_extra = not_counted(evidence, (const bool[ROW_KINDS]){[ROW_EXTRA] = true});
    if (rows > 0)
        DIFFER(result, severity_of_rows(spec, rows, source), "%s%s against %s at the source (%s)%s", about, kinds->str,
               show_rows(source).text, show_share((double)rows, (double)source).text, others);
    const int64_t extra = extrapolate(evidence, evidence->graded[ROW_EXTRA]);
    if (apart && extra > 0)
        DIFFER(result, severity_of_share(&spec->extra, extra, source), "%s%s extra against %s at the source (%s)%s",
               about, show_count(extra).text, show_rows(source).text, show_share((double)extra, (double)source).text,
               other_extra);
    const int64_t stale = evidence->classified_all ? extrapolate(evidence, evidence->classification.stale) : 0;
    if (stale > 0)
        DIFFER(result, severity_of_share(&spec->rows, stale, source), "%s%s with an older %s at the target (%s)", about,
               show_rows(stale).text, plan_column(evidence->plan, (size_t)evidence->plan->updated)->name,
               show_share((double)stale, (double)source).text);
}

/* A changed row in flight is at least known to be there. A missing or extra one has been verified in no way. */
static void grade_in_flight(const DiffEvidence *evidence, TableResult *result)
{
    const Plan *plan = evidence->plan;
    const int64_t *in_flight = evidence->classification.in_flight;
    const int64_t unverified = extrapolate(evidence, in_flight[ROW_MISSING] + in_flight[ROW_EXTRA]);
    const int64_t source = result->rows.side[SOURCE];
    const int64_t in_partition = llround((double)unverified / result->sampled);
    if (plan->spec->max_in_flight == NULL || in_partition <= FEW_IN_FLIGHT)
        return;
    g_auto(Ratio) part = ratio_of_count(in_partition);
    g_auto(Ratio) whole = ratio_of_count(llround((double)source / result->sampled));
    if (threshold_compare(plan->spec->max_in_flight, &part, &whole) < 0)
        return;
    DIFFER(result, SEVERITY_WARNING, "too little was verified: %s missing or extra rows are in flight (%s)",
           show_count(unverified).text, show_share((double)unverified, (double)source).text);
    g_autofree char *why = g_strdup_printf(
        "%s missing and %s extra rows are excused only by their %s being after as_of; max_in_flight is %s",
        show_count(extrapolate(evidence, in_flight[ROW_MISSING])).text,
        show_count(extrapolate(evidence, in_flight[ROW_EXTRA])).text, plan_column(plan, (size_t)plan->updated)->name,
        plan->spec->max_in_flight);
    result_add_cause(result, "too_many_in_flight", why,
                     "see whether as_of is right and the load complete, or a batch job has touched the source since; "
                     "created_column tells lost rows from new ones");
}

/* Where rows are not paired, a waiver cannot be applied row by row. Returns that of the column, or NULL. */
static const Waiver *unpaired_waiver(const Plan *plan, const PlanColumn *column)
{
    return column != NULL && !plan_matches_rows(plan) ? column->mapping->waiver : NULL;
}

static const Waiver *unpaired_group_waiver(const Plan *plan)
{
    const Waiver *waiver = NULL;
    for (guint i = 0; waiver == NULL && i < plan->groups->len; i++)
        waiver = unpaired_waiver(plan, plan_column(plan, g_array_index(plan->groups, size_t, i)));
    return waiver;
}

static void grade_sum(const DiffEvidence *evidence, const PlanColumn *column, const Sum *sum, TableResult *result)
{
    const TableSpec *spec = evidence->plan->spec;
    g_auto(Ratio) difference = total_ratio(&sum->difference);
    g_auto(Ratio) whole = total_ratio(&sum->whole);
    g_autofree char *groups = evidence->plan->groups->len == 0
                                  ? g_strdup("")
                                  : g_strdup_printf(", over %s %s", show_count(sum->differing_groups).text,
                                                    sum->differing_groups == 1 ? "group" : "groups");
    const Shown share = show_share(mpq_get_d(&difference), mpq_get_d(&whole));
    if (sum->differing_groups > 0 && column == NULL)
        DIFFER(result, severity_of(&spec->rows, &default_row_thresholds, &difference, &whole),
               "the count of rows is off by %s%s", share.text, groups);
    else if (sum->differing_groups > 0)
        DIFFER(result, severity_of(&spec->sum, &default_sum_thresholds, &difference, &whole),
               "the sum of %s is off by %s%s", column->name, share.text, groups);

    static const char *const what[LEFT_KINDS] = {"NULLs", "values out of range", "values that are not finite numbers"};
    for (LeftOut kind = 0; kind < LEFT_KINDS && column != NULL; kind++) {
        const int64_t rows = extrapolate(evidence, sum->difference.left_out[kind]);
        if (rows > 0)
            DIFFER(result, severity_of_share(&spec->rows, rows, result->rows.side[SOURCE]), "the %s in %s differ by %s",
                   what[kind], column->name, show_rows(rows).text);
    }
}

static bool sum_differs(const Sum *sum)
{
    bool differs = sum->differing_groups > 0;
    for (LeftOut kind = 0; kind < LEFT_KINDS; kind++)
        differs = differs || sum->difference.left_out[kind] > 0;
    return differs;
}

/* Rows may be in any group of a waived column, so only the totals of all the groups are held against each other. */
static void grade_sum_without_groups(const DiffEvidence *evidence, const PlanColumn *column, const Sum *sum,
                                     TableResult *result)
{
    g_auto(Total) gap = {0};
    total_add(&gap, &sum->total[SOURCE], 1);
    total_add(&gap, &sum->total[TARGET], -1);
    Sum overall = {.whole = sum->whole, .differing_groups = total_sign(&gap) != 0 ? sum->differing_groups : 0};
    total_add(&overall.difference, &gap, total_sign(&gap));
    for (LeftOut kind = 0; kind < LEFT_KINDS; kind++)
        overall.difference.left_out[kind] = ABS(gap.left_out[kind]);
    grade_sum(evidence, column, &overall, result);
    total_clear(&overall.difference);
}

static void grade_sums(const DiffEvidence *evidence, TableResult *result)
{
    for (size_t i = 0; i < evidence->measures.width; i++) {
        const PlanColumn *column = evidence_summed(evidence, i);
        const Sum *sum = &evidence->measures.sums[i];
        const Waiver *of_column = unpaired_waiver(evidence->plan, column);
        const Waiver *of_group = unpaired_group_waiver(evidence->plan);
        if (!sum_differs(sum))
            continue;
        if (of_column != NULL) {
            g_autofree char *what = g_strdup_printf("the sum of %s differs", column->name);
            result_add_waiver(result, of_column, what);
        } else if (of_group != NULL) {
            g_autofree char *what = g_strdup_printf("the groups of %s differ", of_group->name);
            result_add_waiver(result, of_group, what);
            grade_sum_without_groups(evidence, column, sum, result);
        } else {
            grade_sum(evidence, column, sum, result);
        }
    }
}

/* Returns whether the column has a waiver, which then covers the difference. */
static bool waive_measure(const PlanColumn *column, const char *measure, TableResult *result)
{
    g_autofree char *what = g_strdup_printf("the %s %s differs", measure, column->name);
    if (column->mapping->waiver != NULL)
        result_add_waiver(result, column->mapping->waiver, what);
    return column->mapping->waiver != NULL;
}

static void grade_quantiles(const DiffEvidence *evidence, const PlanColumn *column, Quantiles *quantiles,
                            TableResult *result)
{
    const TableSpec *spec = evidence->plan->spec;
    for (char *const *share = spec->quantiles; *share != NULL; share++) {
        double source = 0;
        double target = 0;
        if (!quantiles_at(quantiles, SOURCE, *share, &source) || !quantiles_at(quantiles, TARGET, *share, &target) ||
            source == target || !isfinite(source - target) || waive_measure(column, "distribution of", result))
            continue;
        g_auto(Ratio) difference = ratio_zero();
        g_auto(Ratio) whole = ratio_zero();
        mpq_set_d(&difference, fabs(source - target));
        mpq_set_d(&whole, fabs(source));
        DIFFER(result, severity_of(&spec->sum, &default_sum_thresholds, &difference, &whole),
               "the %s quantile of %s is off by %s", *share, column->name,
               show_share(fabs(source - target), fabs(source)).text);
    }
}

/* Any missing or exempt row moves quantiles and watermarks, so they are graded only when nothing else differs. */
static void grade_distribution(const DiffEvidence *evidence, TableResult *result)
{
    const Plan *plan = evidence->plan;
    for (size_t i = 0; i < plan->sums->len; i++)
        if (evidence->measures.sums[i].quantiles != NULL)
            grade_quantiles(evidence, evidence_summed(evidence, i), evidence->measures.sums[i].quantiles, result);
    const CanonicalValue source = measures_watermark(&evidence->measures, WATERMARK_UPDATED, SOURCE);
    const CanonicalValue target = measures_watermark(&evidence->measures, WATERMARK_UPDATED, TARGET);
    if (canonical_compare(&source, &target) != 0 &&
        !waive_measure(plan_column(plan, (size_t)plan->updated), "latest", result))
        DIFFER(result, SEVERITY_MINOR, "the latest %s is %s at the target",
               plan_column(plan, (size_t)plan->updated)->name,
               canonical_compare(&source, &target) > 0 ? "earlier" : "later");
}

static bool was_synced_early(const Plan *plan)
{
    const Partition *partition = plan->request.partition;
    return partition != NULL && spec_picks_by_date(plan->spec, SOURCE) &&
           plan->request.as_of < partition_end(*partition, plan->spec->timezone) * G_USEC_PER_SEC;
}

void evidence_grade(const DiffEvidence *evidence, TableResult *result)
{
    const Plan *plan = evidence->plan;
    const guint findings = result->findings->len;
    if (plan_matches_rows(plan))
        grade_rows(evidence, result);
    else
        grade_counts(plan, result);
    grade_in_flight(evidence, result);
    grade_sums(evidence, result);
    const bool has_exemptions =
        evidence->classified_all &&
        (evidence->classification.exempt > evidence->classification.waived_values || plan->spec->recheck > 0);
    if (result->findings->len == findings && !has_exemptions && evidence->extrapolation_factor <= 1)
        grade_distribution(evidence, result);
    if (result->rows.in_flight > 0)
        result_note(result, "%s changed at the source after the sync read it; in flight, and not graded",
                    show_rows(result->rows.in_flight).text);
    const int64_t unmeasured = evidence->classification.measures_in_flight;
    if (unmeasured > 0) {
        grade_add_counts(result, "measures_in_flight", (int64_t[]){unmeasured, unmeasured});
        result_note(result,
                    "%s on both sides changed at the source after the sync read it; in flight, and left out "
                    "when the sums were graded",
                    show_rows(unmeasured).text);
    }
    if (evidence->classification.in_flight[ROW_MISSING] > 0 && was_synced_early(plan))
        result_note(result,
                    "as_of is before the partition's end, so only another sync of it can bring its missing rows");
}
