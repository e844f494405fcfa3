#include "checks/pushdown/cleared_totals.h"

#include "checks/scan/summary_query.h"

typedef struct {
    const Plan *plan;
    Spill *spill;
    ScanOutput outputs[SIDES];
    Accumulator *accumulators[SIDES];
    Total *totals;
    GPtrArray *codecs; /* of `relation` */
    const Relation *relation;
} ClearedTotals;

static void use_relation(ClearedTotals *cleared, Side side, size_t position)
{
    if (cleared->relation == plan_relation(cleared->plan, side, position))
        return;
    g_clear_pointer(&cleared->codecs, g_ptr_array_unref);
    cleared->relation = plan_relation(cleared->plan, side, position);
    cleared->codecs = plan_codecs(cleared->plan, side, cleared->relation);
}

static void add_aggregate(void *context, const BucketRows *bucket_rows, const Aggregate *aggregate, const Value *row,
                          const Value *cell)
{
    ClearedTotals *cleared = context;
    CanonicalValue value;
    use_relation(cleared, bucket_rows->side, bucket_rows->relation);
    if (aggregate->kind == AGGREGATE_SUM)
        cell_add_to(&cleared->totals[aggregate->position], cell, 1);
    else if (aggregate->kind == AGGREGATE_SUMMED_ROWS)
        cleared->totals[aggregate->position].left_out[LEFT_NULL] += cell_count(&row[CELL_ROWS]) - cell_count(cell);
    else if (aggregate->kind == AGGREGATE_WATERMARK &&
             codec_read(cleared->codecs->pdata[aggregate->column], cell, &value, NULL))
        for (Side side = SOURCE; side < SIDES; side++)
            accumulator_add_watermark(cleared->accumulators[side], (Watermark)aggregate->position, &value);
}

/* Moves `totals` into both sides' accumulators. */
static bool add_totals(ClearedTotals *cleared, const GString *group, GError **error)
{
    bool ok = true;
    for (Side side = SOURCE; side < SIDES && ok; side++)
        ok = accumulator_add_totals(cleared->accumulators[side], group, cleared->totals, error);
    for (size_t i = 0; i < accumulator_width(cleared->plan); i++)
        total_clear(&cleared->totals[i]);
    return ok;
}

static bool add_group(void *context, const Value *row, GError **error)
{
    ClearedTotals *cleared = context;
    const Plan *plan = cleared->plan;
    g_autoptr(GString) group = g_string_new(NULL);
    for (guint i = 0; i < plan->groups->len; i++) {
        CanonicalValue value;
        if (!codec_read(cleared->codecs->pdata[g_array_index(plan->groups, size_t, i)], row++, &value, error))
            return false;
        canonical_write(group, &value);
    }
    const int64_t rows = cell_count(row++);
    if (plan->sums->len == 0)
        cleared->totals->units = rows;
    for (guint i = 0; i < plan->sums->len; i++, row += 2) {
        cleared->totals[i].left_out[LEFT_NULL] = rows - cell_count(&row[1]);
        if (!cell_add_to(&cleared->totals[i], row, 1))
            return FAIL(error, ERROR_TIMEOUT, "a sum stopped being a number while it was checked");
    }
    return add_totals(cleared, group, error);
}

static void clear_totals(ClearedTotals *cleared)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        g_clear_pointer(&cleared->accumulators[side], accumulator_free);
        scan_output_clear(&cleared->outputs[side]);
    }
    for (size_t i = 0; i < accumulator_width(cleared->plan); i++)
        total_clear(&cleared->totals[i]);
}

static void reset_totals(void *context)
{
    ClearedTotals *cleared = context;
    clear_totals(cleared);
    for (Side side = SOURCE; side < SIDES; side++) {
        cleared->outputs[side] = scan_output_empty(cleared->spill);
        cleared->accumulators[side] = accumulator_new(cleared->plan, cleared->outputs[side].measures, false);
    }
}

static bool move_into_scans(ClearedTotals *cleared, SideScan scans[SIDES], GError **error)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        if (!accumulator_finish(cleared->accumulators[side], error))
            return false;
        scan_output_absorb(&scans[side].output, &cleared->outputs[side]);
    }
    return true;
}

static bool add_groups(const Pushdown *pushdown, ClearedTotals *cleared, SideScan scans[SIDES], GError **error)
{
    const Side side = pushdown->checksum_plan.group_side;
    for (guint i = 0; i < cleared->plan->relations[side]->len; i++) {
        use_relation(cleared, side, i);
        g_autoptr(Sql) conditions = relation_conditions(cleared->relation);
        pushdown_append_streamed(pushdown, cleared->relation, "NOT IN", conditions);
        size_t width = 0;
        g_autoptr(Sql) sql = checksum_plan_group_query(&pushdown->checksum_plan, cleared->relation, conditions, &width);
        const SummaryQuery query = {
            .sql = sql, .width = width, .sink = add_group, .restart = reset_totals, .context = cleared};
        if (!summary_query_run(cleared->spill->budget, cleared->relation, &query, error))
            return false;
        if (!move_into_scans(cleared, scans, error))
            return false;
    }
    return true;
}

bool pushdown_add_measures(const Pushdown *pushdown, SideScan scans[SIDES], bool by_group, GError **error)
{
    const Plan *plan = pushdown->checksum_plan.plan;
    g_autofree Total *totals = g_new0(Total, accumulator_width(plan));
    g_autoptr(GString) no_group = g_string_new(NULL);
    ClearedTotals cleared = {.plan = plan, .spill = scans[SOURCE].output.measures->spill, .totals = totals};
    reset_totals(&cleared);
    buckets_foreach_cleared(&pushdown->buckets, add_aggregate, &cleared);
    bool ok = true;
    if (!by_group)
        ok = add_totals(&cleared, no_group, error);
    if (ok)
        ok = move_into_scans(&cleared, scans, error);
    if (ok && by_group)
        ok = add_groups(pushdown, &cleared, scans, error);
    clear_totals(&cleared);
    g_clear_pointer(&cleared.codecs, g_ptr_array_unref);
    return ok;
}
