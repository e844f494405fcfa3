#include "checks/verdict/result_metrics.h"

#include "checks/values/geometry.h"
#include "checks/values/interval.h"
#include "checks/values/range.h"
#include "checks/values/show.h"
#include "checks/verdict/grade.h"
#include "common/format.h"

static Metric *add_texts(TableResult *result, const char *name, const char *column, char *values[SIDES])
{
    g_autofree char *full = column != NULL ? g_strconcat(name, ":", column, NULL) : g_strdup(name);
    Metric *metric = result_add_metric(result, full, values[SOURCE], values[TARGET]);
    g_free(values[SOURCE]);
    g_free(values[TARGET]);
    return metric;
}

static char *masked_or(const PlanColumn *column, char *text)
{
    if (column == NULL || !column->masked || text == NULL)
        return text;
    g_free(text);
    return g_strdup(MASKED);
}

static void add_watermark(const DiffEvidence *evidence, Watermark watermark, TableResult *result)
{
    const ssize_t position = accumulator_watermark_column(evidence->plan, watermark);
    if (position == NO_COLUMN)
        return;
    const PlanColumn *column = plan_column(evidence->plan, (size_t)position);
    char *values[SIDES];
    for (Side side = SOURCE; side < SIDES; side++) {
        const CanonicalValue highest = measures_watermark(&evidence->measures, watermark, side);
        values[side] = masked_or(column, show_canonical(&column->comparison, &highest));
    }
    add_texts(result, watermark == WATERMARK_KEY ? "max_key" : "latest",
              watermark == WATERMARK_KEY ? NULL : column->name, values)
        ->holds_row_value = true;
}

static void add_keys(const DiffEvidence *evidence, TableResult *result)
{
    const KeyDiff *key_diff = &evidence->key_diff;
    grade_add_counts(result, "distinct_keys", key_diff->distinct_keys);
    grade_add_counts(result, "null_keys", key_diff->null_keys);
    add_watermark(evidence, WATERMARK_KEY, result);

    int64_t repeats = key_diff->distinct_keys[SOURCE] != COUNT_UNKNOWN ? INT64_MAX : 0;
    for (Side side = SOURCE; side < SIDES; side++)
        repeats = MIN(repeats, evidence->rows.side[side] - key_diff->null_keys[side] - key_diff->distinct_keys[side]);
    if (repeats > 0)
        result_note(result, "the key is not unique: each side has at least %s that repeat one",
                    show_rows(repeats).text);
    if (MIN(key_diff->null_keys[SOURCE], key_diff->null_keys[TARGET]) > 0)
        result_note(result, "each side has at least %s with a NULL key",
                    show_rows(MIN(key_diff->null_keys[SOURCE], key_diff->null_keys[TARGET])).text);
}

static void add_quantiles(const DiffEvidence *evidence, const PlanColumn *column, Quantiles *quantiles,
                          TableResult *result)
{
    for (char *const *share = evidence->plan->spec->quantiles; *share != NULL; share++) {
        char *values[SIDES] = {NULL, NULL};
        for (Side side = SOURCE; side < SIDES; side++) {
            Value value = {.kind = VALUE_FLOAT64};
            if (!quantiles_at(quantiles, side, *share, &value.real))
                continue;
            values[side] = masked_or(column, value_to_text(&value));
        }
        g_autofree char *name = g_strconcat("quantile:", *share, NULL);
        add_texts(result, name, column->name, values)->holds_row_value = true;
    }
    if (quantiles_are_coarse(quantiles))
        result_note(result, "%s has over %s distinct values, so its quantiles are given to %d significant digits",
                    column->name, show_count(MAX_EXACT_VALUES).text, COARSE_DIGITS);
}

static void add_totals(const DiffEvidence *evidence, const PlanColumn *column, const Sum *sum, TableResult *result)
{
    static const char *const names[LEFT_KINDS] = {"nulls", "out_of_range", "not_finite"};
    add_texts(result, "sum", column->name,
              (char *[]){masked_or(column, total_text(&sum->total[SOURCE])),
                         masked_or(column, total_text(&sum->total[TARGET]))});
    const ColumnRule *rule = &column->mapping->rule;
    for (LeftOut kind = 0; kind < LEFT_KINDS; kind++) {
        const int64_t counts[SIDES] = {sum->total[SOURCE].left_out[kind], sum->total[TARGET].left_out[kind]};
        const bool any = counts[SOURCE] + counts[TARGET] > 0;
        g_autofree char *name = g_strconcat(names[kind], ":", column->name, NULL);
        if (any || kind == LEFT_NULL || (kind == LEFT_OUT_OF_RANGE && (rule->min != NULL || rule->max != NULL)))
            grade_add_counts(result, name, counts);
        if (any && kind != LEFT_NULL)
            result_note(result, "the sum of %s leaves out values that are %s: %s at the source, %s at the target",
                        column->name, kind == LEFT_OUT_OF_RANGE ? "out of range" : "not finite numbers",
                        show_count(counts[SOURCE]).text, show_count(counts[TARGET]).text);
    }
    if (sum->quantiles != NULL)
        add_quantiles(evidence, column, sum->quantiles, result);
}

/* Only where it may not be the plain difference of the two totals. It can be as little as one row's value. */
static void add_graded_gap(const DiffEvidence *evidence, const PlanColumn *column, const Sum *sum, TableResult *result)
{
    const Plan *plan = evidence->plan;
    const bool has_exemptions =
        evidence->classified_all && (evidence->classification.exempt > 0 || plan->spec->recheck > 0);
    if (has_exemptions || (plan->groups->len > 0 && sum->differing_groups > 0))
        add_texts(result, "graded_gap", column->name, (char *[]){masked_or(column, total_text(&sum->difference)), NULL})
            ->holds_row_value = true;
}

static void add_groups(const DiffEvidence *evidence, const PlanColumn *column, const Sum *sum, TableResult *result)
{
    const Plan *plan = evidence->plan;
    for (guint i = 0; i < sum->worst.items->len; i++) {
        const GroupDifference *difference = sum->worst.items->pdata[i];
        Metric *metric = add_texts(result, column != NULL ? "sum" : "rows", column != NULL ? column->name : NULL,
                                   (char *[]){masked_or(column, g_strdup(difference->total[SOURCE])),
                                              masked_or(column, g_strdup(difference->total[TARGET]))});
        metric->holds_row_value = true;
        metric->group = fields_new();
        const char *at = g_bytes_get_data(difference->group, NULL);
        for (guint k = 0; k < plan->groups->len; k++) {
            const PlanColumn *part = plan_column(plan, g_array_index(plan->groups, size_t, k));
            const CanonicalValue value = canonical_take(&at);
            g_autofree char *text = part->masked ? g_strdup(MASKED) : show_canonical(&part->comparison, &value);
            fields_add(metric->group, part->name, text);
        }
    }
}

static void note_leniency(const DiffEvidence *evidence, TableResult *result)
{
    for (size_t i = 0; i < evidence->plan->role_end[ROLE_MEASURED]; i++) {
        const PlanColumn *column = plan_column(evidence->plan, i);
        if (evidence->key_diff.lenient[i] > 0)
            result_note(result, "%s: NULL was taken to equal %s in %s; strict = true would not allow it", column->name,
                        column->comparison.kind == COMPARE_MOMENT   ? "a zero or empty date"
                        : column->comparison.kind == COMPARE_NESTED ? "an empty value or element"
                                                                    : "the empty string",
                        show_rows(evidence->key_diff.lenient[i]).text);
        if (evidence->classified_all && evidence->classification.tolerated[i] > 0)
            result_note(result, "%s: %s differed within the tolerance of %s", column->name,
                        show_rows(evidence->classification.tolerated[i]).text, column->mapping->rule.tolerance);
        if (geometry_ignores_srid(&column->comparison))
            result_note(result, "%s: SRIDs were not compared, since one side's type cannot keep one", column->name);
        const CompareOptions *options = &column->comparison.options;
        const CompareKind kind = column->comparison.kind;
        const bool holds_numbers = kind == COMPARE_NUMBER || column->comparison.reader == &range_reader;
        const bool holds_times =
            kind == COMPARE_MOMENT || kind == COMPARE_TIME || column->comparison.reader == &interval_reader;
        if (options->scale != UNBOUNDED && (holds_numbers || holds_times))
            result_note(result, "%s was compared to %d decimal places", column->name, options->scale);
        if (options->digits != UNBOUNDED && holds_numbers)
            result_note(result, "%s was compared to %d significant digits", column->name, options->digits);
    }
}

void evidence_add_metrics(const DiffEvidence *evidence, TableResult *result)
{
    note_leniency(evidence, result);
    if (evidence->extrapolation_factor > 1)
        return;
    if (plan_has_key(evidence->plan))
        add_keys(evidence, result);
    add_watermark(evidence, WATERMARK_UPDATED, result);
    for (size_t i = 0; i < evidence->plan->sums->len; i++) {
        add_totals(evidence, evidence_summed(evidence, i), &evidence->measures.sums[i], result);
        add_graded_gap(evidence, evidence_summed(evidence, i), &evidence->measures.sums[i], result);
    }
    for (size_t i = 0; i < evidence->measures.width; i++)
        add_groups(evidence, evidence_summed(evidence, i), &evidence->measures.sums[i], result);
}
