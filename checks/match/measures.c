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
} Gathering;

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
    return canon_compare_runs(g_bytes_get_data(first->group, NULL), g_bytes_get_size(first->group),
                              g_bytes_get_data(second->group, NULL), g_bytes_get_size(second->group));
}

void measures_clear(Measures *measures)
{
    for (size_t i = 0; i < measures->width; i++) {
        Sum *sum = &measures->sums[i];
        Total *const totals[] = {&sum->total[SOURCE], &sum->total[TARGET], &sum->whole, &sum->difference};
        for (size_t k = 0; k < G_N_ELEMENTS(totals); k++)
            total_clear(totals[k]);
        best_clear(&sum->worst);
        quantiles_free(sum->quantiles);
    }
    for (Peak peak = 0; peak < PEAKS; peak++)
        for (Side side = SOURCE; side < SIDES; side++)
            g_bytes_unref(measures->peaks[peak][side]);
    g_free(measures->sums);
    *measures = (Measures){0};
}

static void keep_group(Sum *sum, const Partial *partial, const Total *difference, const Record *record)
{
    g_auto(Ratio) size = total_ratio(difference);
    GroupDifference *found = g_new0(GroupDifference, 1);
    found->size = fabs(mpq_get_d(&size));
    found->group = g_bytes_new(record->key + 1, record->key_length - 1);
    sum->differing_groups++;
    if (!best_wants(&sum->worst, found)) {
        group_difference_free(found);
        return;
    }
    for (Side side = SOURCE; side < SIDES; side++)
        found->total[side] = total_text(&partial->all[side]);
    best_add(&sum->worst, found);
}

static void end_group(Sum *sum, Partial *partial, bool graded, const Record *record)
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

static void add_peak(Measures *measures, const Record *record)
{
    const Peak peak = (Peak)record->key[1];
    const Canon highest = measures_peak(measures, peak, record->side);
    const Canon value = canon_take(&(const char *){record->payload});
    if (canon_compare(&value, &highest) <= 0)
        return;
    g_bytes_unref(measures->peaks[peak][record->side]);
    measures->peaks[peak][record->side] = g_bytes_new(record->payload, record->payload_length);
}

static void add_record(const Gathering *gathering, const Record *record)
{
    Measures *measures = gathering->measures;
    const char *at = record->payload;
    if (*record->key == MEASURE_PEAK) {
        add_peak(measures, record);
    } else if (*record->key == MEASURE_VALUE) {
        const char *key = record->key + 1;
        Quantiles *quantiles = measures->sums[varint_take(&key)].quantiles;
        double value = 0;
        memcpy(&value, key, sizeof value);
        quantiles_add(quantiles, record->side, value, (int64_t)varint_take(&at));
    } else {
        const bool graded = varint_take(&at);
        for (Partial *partial = gathering->partials; partial < gathering->partials + measures->width; partial++)
            total_add_written(graded ? &partial->graded[record->side] : &partial->all[record->side], &at);
    }
}

static bool gather_records(void *state, const Record *records, size_t count, bool last, G_GNUC_UNUSED GError **error)
{
    const Gathering *gathering = state;
    for (size_t i = 0; i < count; i++)
        add_record(gathering, &records[i]);
    for (size_t i = 0; last && *records->key == MEASURE_GROUP && i < gathering->measures->width; i++)
        end_group(&gathering->measures->sums[i], &gathering->partials[i], gathering->graded, records);
    return true;
}

bool measures_gather(Measures *measures, const Plan *plan, const Reading readings[SIDES], bool graded, GError **error)
{
    measures_clear(measures);
    measures->width = tally_width(plan);
    measures->sums = g_new0(Sum, measures->width);
    for (size_t i = 0; i < measures->width; i++) {
        measures->sums[i].worst =
            best_new(plan->groups->len > 0 ? plan->spec->max_differences : 0, worst_first, group_difference_free);
        measures->sums[i].quantiles = tally_wants_quantiles(plan) ? quantiles_new() : NULL;
    }
    g_autofree Partial *partials = g_new0(Partial, measures->width);
    Pile *const piles[SIDES] = {readings[SOURCE].harvest.measures, readings[TARGET].harvest.measures};
    void *const state = &(Gathering){measures, graded, partials};
    const bool ok = piles_visit(piles, gather_records, &state, 1, error);
    for (size_t i = 0; i < measures->width; i++) {
        best_finish(&measures->sums[i].worst);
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

Canon measures_peak(const Measures *measures, Peak peak, Side side)
{
    GBytes *bytes = measures->peaks[peak][side];
    return bytes != NULL ? canon_take(&(const char *){g_bytes_get_data(bytes, NULL)}) : (Canon){.kind = CANON_NULL};
}
