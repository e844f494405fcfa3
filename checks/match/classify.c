#include "checks/match/classify.h"

#include "checks/values/threshold.h"

/* An update time this far ahead is a placeholder, such as 9999-12-31, and would keep its row in flight for ever. */
#define CREDIBLE_LEAD (30 * G_TIME_SPAN_DAY)

typedef struct {
    const Plan *plan;
    Judgement *judgement;
    const JudgeListener *listener;
    int64_t as_of;
    int64_t latest_credible;
    RowReader *readers[SIDES];
    RowReader *outside_reader;
    Tally *tallies[SIDES];
    bool *differs;
    Canon *settled; /* the target's row, with the source's value wherever the two count as equal */
} Judge;

void judgement_clear(Judgement *judgement)
{
    g_clear_pointer(&judgement->tolerated, g_free);
}

bool judge_sets_extra_apart(const TableSpec *spec)
{
    return spec->extra.warning != NULL || spec->extra.critical != NULL;
}

static bool is_time(const Canon *canon)
{
    return (canon->kind == CANON_MOMENT || canon->kind == CANON_TIME) && moment_is_finite(canon->moment);
}

int64_t judge_seconds_later(const Canon *a, const Canon *b)
{
    if (!is_time(a) || a->kind != b->kind || !is_time(b))
        return 0;
    const int64_t seconds = a->moment.seconds - b->moment.seconds;
    return seconds - (seconds > 0 && a->moment.picos < b->moment.picos) +
           (seconds < 0 && a->moment.picos > b->moment.picos);
}

static bool is_amount(const Canon *canon)
{
    return is_time(canon) || (canon->kind == CANON_NUMBER && number_is_finite(&canon->number));
}

static Ratio amount_of(const Canon *canon)
{
    if (canon->kind == CANON_NUMBER)
        return ratio_of_number(&canon->number);
    Ratio amount = ratio_of_number(&(Number){.units = canon->moment.picos, .exponent = -MOMENT_PLACES});
    g_auto(Ratio) seconds = ratio_of_count(canon->moment.seconds);
    mpq_add(&amount, &amount, &seconds);
    return amount;
}

static bool is_tolerated(const char *tolerance, const Canon *source, const Canon *target)
{
    if (tolerance == NULL || source->kind != target->kind || !is_amount(source) || !is_amount(target) ||
        (is_time(source) && threshold_is_share(tolerance)))
        return false;
    g_auto(Ratio) whole = amount_of(source);
    g_auto(Ratio) difference = amount_of(target);
    mpq_sub(&difference, &difference, &whole);
    mpq_abs(&difference, &difference);
    mpq_abs(&whole, &whole);
    return threshold_compare(tolerance, &difference, &whole) <= 0;
}

/* Returns whether any column differs. */
static bool compare_columns(Judge *judge, Judged *judged)
{
    const Plan *plan = judge->plan;
    bool any = false;
    judged->counts = false;
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++) {
        const Canon *source = &judged->row[SOURCE]->canons[i];
        const Canon *target = &judged->row[TARGET]->canons[i];
        judge->differs[i] = canon_compare(source, target) != 0;
        if (judge->differs[i] && is_tolerated(plan_column(plan, i)->pairing->rule.tolerance, source, target)) {
            judge->differs[i] = false;
            judge->judgement->tolerated[i] += judged->count;
            judge->judgement->excused += judged->count;
        }
        judge->settled[i] = judge->differs[i] ? *target : *source;
        any = any || judge->differs[i];
        judged->counts = judged->counts || (judge->differs[i] && i < plan->role_end[ROLE_HASHED]);
    }
    return any;
}

static bool is_in_flight(const Judge *judge, const Judged *judged)
{
    const Row *source = judged->row[SOURCE] != NULL ? judged->row[SOURCE] : judged->outside;
    int64_t updated = 0;
    return judge->as_of != 0 && source != NULL && row_instant(source, judge->plan->updated, &updated) &&
           updated > judge->as_of && updated < judge->latest_credible;
}

static bool is_stale(const Judge *judge, const Judged *judged)
{
    const ssize_t column = judge->plan->updated;
    if (judged->counts || column == NO_COLUMN || (size_t)column >= judge->plan->role_end[ROLE_MEASURED] ||
        !judge->differs[column])
        return false;
    const Canon *source = &judged->row[SOURCE]->canons[column];
    const Canon *target = &judged->row[TARGET]->canons[column];
    return is_time(source) && is_time(target) ? judge_seconds_later(source, target) > 0
                                              : canon_compare(source, target) > 0;
}

static bool tally_pair(Judge *judge, const Judged *judged, GError **error)
{
    if (judged->in_flight || (judged->kind == ROW_EXTRA && judge_sets_extra_apart(judge->plan->spec))) {
        judge->judgement->excused += judged->count;
        return true;
    }
    for (Side side = SOURCE; side < SIDES; side++) {
        if (judged->row[side] == NULL || judge->tallies[side] == NULL)
            continue;
        const Canon *row = side == TARGET && judged->kind == ROW_CHANGED ? judge->settled : judged->row[side]->canons;
        for (int64_t i = 0; i < judged->count; i++)
            if (!tally_add_row(judge->tallies[side], row, error))
                return false;
    }
    return true;
}

static bool judge_pair(void *context, const Pair *pair, GError **error)
{
    Judge *judge = context;
    Judged judged = {.key = pair->key,
                     .count = pair->count,
                     .kind = pair->row[TARGET] == NULL   ? ROW_MISSING
                             : pair->row[SOURCE] == NULL ? ROW_EXTRA
                                                         : ROW_CHANGED,
                     .differs = judge->differs,
                     .counts = true};
    for (Side side = SOURCE; side < SIDES; side++)
        if (pair->row[side] != NULL &&
            (judged.row[side] = row_reader_unpack(judge->readers[side], pair->row[side], error)) == NULL)
            return false;
    if (judged.kind == ROW_EXTRA && pair->outside != NULL &&
        (judged.outside = row_reader_unpack(judge->outside_reader, pair->outside, error)) == NULL)
        return false;
    if (judged.kind == ROW_CHANGED && !compare_columns(judge, &judged))
        return true;

    Judgement *judgement = judge->judgement;
    judged.in_flight = is_in_flight(judge, &judged);
    judgement->kind[judged.kind] += judged.counts ? judged.count : 0;
    judgement->in_flight[judged.kind] += judged.counts && judged.in_flight ? judged.count : 0;
    judgement->stale += !judged.in_flight && is_stale(judge, &judged) ? judged.count : 0;
    return tally_pair(judge, &judged, error) && judge->listener->pair(judge->listener->context, &judged, error);
}

static bool pass_row(void *context, const Record *record, GError **error)
{
    const JudgeListener *listener = ((const Judge *)context)->listener;
    return listener->row == NULL || listener->row(listener->context, record, error);
}

static bool pass_end(void *context, GError **error)
{
    const JudgeListener *listener = ((const Judge *)context)->listener;
    return listener->end_key == NULL || listener->end_key(listener->context, error);
}

bool judge_pairs(Judgement *judgement, const Plan *plan, Pile *const details[SIDES], int64_t as_of, Pile *const *graded,
                 const JudgeListener *listener, GError **error)
{
    *judgement = (Judgement){.tolerated = g_new0(int64_t, plan->columns->len)};
    g_autofree bool *differs = g_new0(bool, plan->columns->len);
    g_autofree Canon *settled = g_new0(Canon, plan->columns->len);
    g_autoptr(RowReader) source = row_reader_new(plan, SOURCE);
    g_autoptr(RowReader) target = row_reader_new(plan, TARGET);
    g_autoptr(RowReader) outside = row_reader_new(plan, SOURCE);
    g_autoptr(Tally) source_tally = graded != NULL ? tally_new(plan, graded[SOURCE], true) : NULL;
    g_autoptr(Tally) target_tally = graded != NULL ? tally_new(plan, graded[TARGET], true) : NULL;
    Judge judge = {plan,
                   judgement,
                   listener,
                   as_of,
                   MAX(as_of, g_get_real_time()) + CREDIBLE_LEAD,
                   {source, target},
                   outside,
                   {source_tally, target_tally},
                   differs,
                   settled};
    return pairs_visit(details, &(PairListener){pass_row, judge_pair, pass_end, &judge}, error) &&
           (graded == NULL || (tally_finish(source_tally, error) && tally_finish(target_tally, error)));
}
