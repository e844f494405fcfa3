#include "checks/match/measures.h"

#include "checks/scan/group_by_key.h"

#include <math.h>

/* A group's totals so far. */
typedef struct {
    Total all[SIDES];
    Total graded[SIDES];
} Partial;

typedef struct {
    Measures *measures;
    bool graded;
    Partial *partials; /* by sum */
} MeasureMerger;

static void group_difference_free(gpointer data)
{
    GroupDifference *difference = data;
    g_bytes_unref(difference->group);
    g_free(difference->total[SOURCE]);
    g_free(difference->total[TARGET]);
    g_free(difference);
}

static int worst_first(gconstpointer a, gconstpointer b)
{
    const GroupDifference *first = a;
    const GroupDifference *second = b;
    if (first->size != second->size)
        return first->size > second->size ? -1 : 1;
    return canonical_compare_tuples(g_bytes_get_data(first->group, NULL), g_bytes_get_size(first->group),
                                    g_bytes_get_data(second->group, NULL), g_bytes_get_size(second->group));
}

void measures_clear(Measures *measures)
{
    for (size_t i = 0; i < measures->width; i++) {
        Sum *sum = &measures->sums[i];
        Total *const totals[] = {&sum->total[SOURCE], &sum->total[TARGET], &sum->whole, &sum->difference};
        for (size_t k = 0; k < G_N_ELEMENTS(totals); k++)
            total_clear(totals[k]);
        top_k_clear(&sum->worst);
        quantiles_free(sum->quantiles);
    }
    for (Watermark watermark = 0; watermark < WATERMARKS; watermark++)
        for (Side side = SOURCE; side < SIDES; side++)
            g_bytes_unref(measures->watermarks[watermark][side]);
    g_free(measures->sums);
    *measures = (Measures){0};
}

static void keep_group(Sum *sum, const Partial *partial, const Total *difference, const KeyedRecord *record)
{
    g_auto(Ratio) size = total_ratio(difference);
    GroupDifference *found = g_new0(GroupDifference, 1);
    found->size = fabs(mpq_get_d(&size));
    found->group = g_bytes_new(record->key + 1, record->key_length - 1);
    sum->differing_groups++;
    if (!top_k_wants(&sum->worst, found)) {
        group_difference_free(found);
        return;
    }
    for (Side side = SOURCE; side < SIDES; side++)
        found->total[side] = total_text(&partial->all[side]);
    top_k_add(&sum->worst, found);
}

static void end_group(Sum *sum, Partial *partial, bool graded, const KeyedRecord *record)
{
    const Total *compared = graded ? partial->graded : partial->all;
    g_auto(Total) difference = {0};
    total_add(&difference, &compared[SOURCE], 1);
    total_add(&difference, &compared[TARGET], -1);
    difference.left_out[LEFT_NOT_FINITE] =
        MAX(ABS(difference.left_out[LEFT_NOT_FINITE]), difference.not_finite_hash != 0);
    for (LeftOut kind = 0; kind < LEFT_KINDS; kind++) {
        sum->difference.left_out[kind] += ABS(difference.left_out[kind]);
        difference.left_out[kind] = 0;
    }
    const int sign = total_sign(&difference);
    if (sign != 0) {
        total_add(&sum->difference, &difference, sign);
        keep_group(sum, partial, &difference, record);
    }
    total_add(&sum->whole, &partial->all[SOURCE], total_sign(&partial->all[SOURCE]));
    for (Side side = SOURCE; side < SIDES; side++) {
        total_add(&sum->total[side], &partial->all[side], 1);
        total_clear(&partial->all[side]);
        total_clear(&partial->graded[side]);
    }
}

static void add_watermark(Measures *measures, const KeyedRecord *record)
{
    const Watermark watermark = (Watermark)record->key[1];
    const CanonicalValue highest = measures_watermark(measures, watermark, record->side);
    const CanonicalValue value = canonical_take(&(const char *){record->payload});
    if (canonical_compare(&value, &highest) <= 0)
        return;
    g_bytes_unref(measures->watermarks[watermark][record->side]);
    measures->watermarks[watermark][record->side] = g_bytes_new(record->payload, record->payload_length);
}

static void add_record(const MeasureMerger *merger, const KeyedRecord *record)
{
    Measures *measures = merger->measures;
    const char *at = record->payload;
    if (*record->key == MEASURE_WATERMARK) {
        add_watermark(measures, record);
    } else if (*record->key == MEASURE_VALUE) {
        const char *key = record->key + 1;
        Quantiles *quantiles = measures->sums[varint_take(&key)].quantiles;
        double value = 0;
        memcpy(&value, key, sizeof value);
        quantiles_add(quantiles, record->side, value, (int64_t)varint_take(&at));
    } else {
        const bool graded = varint_take(&at);
        for (Partial *partial = merger->partials; partial < merger->partials + measures->width; partial++)
            total_add_written(graded ? &partial->graded[record->side] : &partial->all[record->side], &at);
    }
}

static bool merge_records(void *state, const KeyedRecord *records, size_t count, bool last,
                          G_GNUC_UNUSED GError **error)
{
    const MeasureMerger *merger = state;
    for (size_t i = 0; i < count; i++)
        add_record(merger, &records[i]);
    for (size_t i = 0; last && *records->key == MEASURE_GROUP && i < merger->measures->width; i++)
        end_group(&merger->measures->sums[i], &merger->partials[i], merger->graded, records);
    return true;
}

bool measures_merge(Measures *measures, const Plan *plan, const SideScan scans[SIDES], bool graded, GError **error)
{
    measures_clear(measures);
    measures->width = accumulator_width(plan);
    measures->sums = g_new0(Sum, measures->width);
    for (size_t i = 0; i < measures->width; i++) {
        measures->sums[i].worst =
            top_k_new(plan->groups->len > 0 ? plan->spec->max_differences : 0, worst_first, group_difference_free);
        measures->sums[i].quantiles = accumulator_wants_quantiles(plan) ? quantiles_new() : NULL;
    }
    g_autofree Partial *partials = g_new0(Partial, measures->width);
    HashPartitions *const sides[SIDES] = {scans[SOURCE].output.measures, scans[TARGET].output.measures};
    void *const state = &(MeasureMerger){.measures = measures, .graded = graded, .partials = partials};
    const bool ok = group_by_key(sides, merge_records, &state, 1, error);
    for (size_t i = 0; i < measures->width; i++) {
        top_k_finish(&measures->sums[i].worst);
        for (Side side = SOURCE; side < SIDES; side++) {
            total_clear(&partials[i].all[side]);
            total_clear(&partials[i].graded[side]);
        }
    }
    return ok;
}

bool measures_differ(const Measures *measures)
{
    for (size_t i = 0; i < measures->width; i++)
        if (measures->sums[i].differing_groups > 0)
            return true;
    return false;
}

CanonicalValue measures_watermark(const Measures *measures, Watermark watermark, Side side)
{
    GBytes *bytes = measures->watermarks[watermark][side];
    return bytes != NULL ? canonical_take(&(const char *){g_bytes_get_data(bytes, NULL)})
                         : (CanonicalValue){.kind = CANONICAL_NULL};
}
