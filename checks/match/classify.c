#include "checks/match/classify.h"

#include "checks/match/waived_keys.h"
#include "checks/values/threshold.h"

typedef struct {
    const Plan *plan;
    Classification *classification;
    const ClassifyListener *listener;
    const InFlightRule *in_flight;
    RowReader *readers[SIDES];
    RowReader *outside_reader;
    Accumulator *accumulators[SIDES];
    GHashTable *waived_keys;
    bool *differs;
    CanonicalValue *adjusted_target; /* the target's row, with the source's value wherever the two count as equal */
} Classifier;

void classification_clear(Classification *classification)
{
    g_clear_pointer(&classification->tolerated, g_free);
    g_clear_pointer(&classification->waiver_rows, g_hash_table_unref);
}

static bool is_amount(const CanonicalValue *canonical)
{
    return canonical_is_time(canonical) ||
           (canonical->kind == CANONICAL_NUMBER && number_is_finite(&canonical->number));
}

static Ratio amount_of(const CanonicalValue *canonical)
{
    if (canonical->kind == CANONICAL_NUMBER)
        return ratio_of_number(&canonical->number);
    Ratio amount = ratio_of_number(&(Number){.units = canonical->moment.picos, .exponent = -MOMENT_PLACES});
    g_auto(Ratio) seconds = ratio_of_count(canonical->moment.seconds);
    mpq_add(&amount, &amount, &seconds);
    return amount;
}

static bool is_tolerated(const char *tolerance, const CanonicalValue *source, const CanonicalValue *target)
{
    if (tolerance == NULL || source->kind != target->kind || !is_amount(source) || !is_amount(target) ||
        (canonical_is_time(source) && threshold_is_share(tolerance)))
        return false;
    g_auto(Ratio) whole = amount_of(source);
    g_auto(Ratio) difference = amount_of(target);
    mpq_sub(&difference, &difference, &whole);
    mpq_abs(&difference, &difference);
    mpq_abs(&whole, &whole);
    return threshold_compare(tolerance, &difference, &whole) <= 0;
}

/* Returns whether any column differs. */
static bool compare_columns(Classifier *classifier, ClassifiedPair *classified)
{
    const Plan *plan = classifier->plan;
    bool any = false;
    classified->is_counted = false;
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++) {
        const CanonicalValue *source = &classified->row[SOURCE]->canonicals[i];
        const CanonicalValue *target = &classified->row[TARGET]->canonicals[i];
        classifier->differs[i] = canonical_compare(source, target) != 0;
        if (classifier->differs[i] && is_tolerated(plan_column(plan, i)->mapping->rule.tolerance, source, target)) {
            classifier->differs[i] = false;
            classifier->classification->tolerated[i] += classified->count;
            classifier->classification->exempt += classified->count;
        }
        classifier->adjusted_target[i] =
            classifier->differs[i] && plan_column(plan, i)->mapping->waiver == NULL ? *target : *source;
        any = any || classifier->differs[i];
        classified->is_counted =
            classified->is_counted ||
            (classifier->differs[i] && (i < plan->role_end[ROLE_HASHED] || plan_sets_apart(plan, i)));
    }
    return any;
}

static bool is_stale(const Classifier *classifier, const ClassifiedPair *classified)
{
    const ssize_t column = classifier->plan->updated;
    if (classified->is_counted || column == NO_COLUMN || (size_t)column >= classifier->plan->role_end[ROLE_MEASURED] ||
        !classifier->differs[column] || plan_column(classifier->plan, (size_t)column)->mapping->waiver != NULL)
        return false;
    const CanonicalValue *source = &classified->row[SOURCE]->canonicals[column];
    const CanonicalValue *target = &classified->row[TARGET]->canonicals[column];
    return canonical_is_time(source) && canonical_is_time(target) ? canonical_seconds_later(source, target) > 0
                                                                  : canonical_compare(source, target) > 0;
}

static void count_for_waiver(const Classifier *classifier, const Waiver *waiver, int64_t pairs)
{
    GHashTable *counts = classifier->classification->waiver_rows;
    int64_t *count = g_hash_table_lookup(counts, waiver);
    if (count == NULL) {
        count = g_new0(int64_t, 1);
        g_hash_table_insert(counts, (gpointer)waiver, count);
    }
    *count += pairs;
}

/* Returns whether waivers cover all of the pair's difference. */
static bool apply_waivers(const Classifier *classifier, const ClassifiedPair *classified)
{
    const Plan *plan = classifier->plan;
    for (Side side = SOURCE; side < SIDES; side++) {
        const Waiver *waiver = waived_keys_find(classifier->waived_keys, plan, classified->row[side]);
        if (waiver != NULL) {
            count_for_waiver(classifier, waiver, classified->count);
            classifier->classification->exempt += classified->count;
            return true;
        }
    }
    if (classified->kind != ROW_CHANGED)
        return false;
    bool differs_elsewhere = false;
    const Waiver *last = NULL; /* the two parts of a large column stand side by side */
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++) {
        const Waiver *waiver = plan_column(plan, i)->mapping->waiver;
        if (!classifier->differs[i])
            continue;
        differs_elsewhere = differs_elsewhere || waiver == NULL;
        if (waiver != NULL && waiver != last) {
            count_for_waiver(classifier, waiver, classified->count);
            classifier->classification->exempt += classified->count;
            classifier->classification->waived_values += classified->count;
        }
        last = waiver;
    }
    return !differs_elsewhere;
}

static bool accumulate_pair(Classifier *classifier, const ClassifiedPair *classified, GError **error)
{
    if (classified->waived)
        return true;
    if (classified->in_flight || (classified->kind == ROW_EXTRA && spec_grades_extra_apart(classifier->plan->spec))) {
        classifier->classification->exempt += classified->count;
        return true;
    }
    for (Side side = SOURCE; side < SIDES; side++) {
        if (classified->row[side] == NULL || classifier->accumulators[side] == NULL)
            continue;
        const CanonicalValue *row = side == TARGET && classified->kind == ROW_CHANGED
                                        ? classifier->adjusted_target
                                        : classified->row[side]->canonicals;
        for (int64_t i = 0; i < classified->count; i++)
            if (!accumulator_add_row(classifier->accumulators[side], row, error))
                return false;
    }
    return true;
}

static bool unpack_rows(const Classifier *classifier, const RowPair *pair, ClassifiedPair *classified, GError **error)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        if (pair->row[side] == NULL)
            continue;
        classified->row[side] = row_reader_unpack(classifier->readers[side], pair->row[side], error);
        if (classified->row[side] == NULL)
            return false;
    }
    if (classified->kind != ROW_EXTRA || pair->outside == NULL)
        return true;
    classified->outside = row_reader_unpack(classifier->outside_reader, pair->outside, error);
    return classified->outside != NULL;
}

static bool classify_pair(void *context, const RowPair *pair, GError **error)
{
    Classifier *classifier = context;
    ClassifiedPair classified = {.key = pair->key,
                                 .count = pair->count,
                                 .kind = pair->row[TARGET] == NULL   ? ROW_MISSING
                                         : pair->row[SOURCE] == NULL ? ROW_EXTRA
                                                                     : ROW_CHANGED,
                                 .differs = classifier->differs,
                                 .is_counted = true};
    if (!unpack_rows(classifier, pair, &classified, error))
        return false;
    if (classified.kind == ROW_CHANGED && !compare_columns(classifier, &classified))
        return true;

    Classification *classification = classifier->classification;
    const Row *source = classified.row[SOURCE] != NULL ? classified.row[SOURCE] : classified.outside;
    classified.in_flight = row_is_in_flight(classifier->in_flight, classified.kind, source, classified.row[TARGET]);
    classified.waived = !classified.in_flight && apply_waivers(classifier, &classified);
    if (classified.waived && classified.is_counted)
        classification->waived[classified.kind] += classified.count;
    else if (classified.waived)
        classification->measures_waived += classified.count;
    classification->kind[classified.kind] += classified.is_counted ? classified.count : 0;
    classification->in_flight[classified.kind] += classified.is_counted && classified.in_flight ? classified.count : 0;
    classification->measures_in_flight += !classified.is_counted && classified.in_flight ? classified.count : 0;
    classification->stale +=
        !classified.in_flight && !classified.waived && is_stale(classifier, &classified) ? classified.count : 0;
    if (!accumulate_pair(classifier, &classified, error))
        return false;
    return classifier->listener->pair(classifier->listener->context, &classified, error);
}

static bool forward_row(void *context, const KeyedRecord *record, GError **error)
{
    const ClassifyListener *listener = ((const Classifier *)context)->listener;
    return listener->row(listener->context, record, error);
}

static bool forward_end_key(void *context, GError **error)
{
    const ClassifyListener *listener = ((const Classifier *)context)->listener;
    return listener->end_key(listener->context, error);
}

bool classify_pairs(Classification *classification, const Plan *plan, HashPartitions *const details[SIDES],
                    const InFlightRule *in_flight, HashPartitions *const *graded, const ClassifyListener *listener,
                    GError **error)
{
    *classification = (Classification){.tolerated = g_new0(int64_t, plan->columns->len),
                                       .waiver_rows = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GHashTable) waived_keys = waived_keys_new(plan);
    g_autofree bool *differs = g_new0(bool, plan->columns->len);
    g_autofree CanonicalValue *adjusted_target = g_new0(CanonicalValue, plan->columns->len);
    g_autoptr(RowReader) source = row_reader_new(plan, SOURCE);
    g_autoptr(RowReader) target = row_reader_new(plan, TARGET);
    g_autoptr(RowReader) outside = row_reader_new(plan, SOURCE);
    g_autoptr(Accumulator) source_accumulator = graded != NULL ? accumulator_new(plan, graded[SOURCE], true) : NULL;
    g_autoptr(Accumulator) target_accumulator = graded != NULL ? accumulator_new(plan, graded[TARGET], true) : NULL;
    Classifier classifier = {.plan = plan,
                             .classification = classification,
                             .listener = listener,
                             .in_flight = in_flight,
                             .readers = {source, target},
                             .outside_reader = outside,
                             .accumulators = {source_accumulator, target_accumulator},
                             .waived_keys = waived_keys,
                             .differs = differs,
                             .adjusted_target = adjusted_target};
    const PairListener pairs = {
        .context = &classifier, .row = forward_row, .pair = classify_pair, .end_key = forward_end_key};
    if (!pair_rows(details, &pairs, error))
        return false;
    for (Side side = SOURCE; side < SIDES && graded != NULL; side++)
        if (!accumulator_finish(classifier.accumulators[side], error))
            return false;
    return true;
}
