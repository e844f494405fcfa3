/* The measures of the rows that were cleared, from the servers' figures. */
#include "checks/pushdown/pushdown.h"
#include "checks/scan/summary_query.h"

typedef struct {
    const Plan *plan;
    Spill *spill;
    Harvest harvests[SIDES];
    Tally *tallies[SIDES];
    Total *totals;
    GPtrArray *codecs; /* of `relation` */
    const Relation *relation;
} Totalling;

static void use_relation(Totalling *totalling, Side side, size_t position)
{
    if (totalling->relation == plan_relation(totalling->plan, side, position))
        return;
    g_clear_pointer(&totalling->codecs, g_ptr_array_unref);
    totalling->relation = plan_relation(totalling->plan, side, position);
    totalling->codecs = plan_codecs(totalling->plan, side, totalling->relation);
}

static void add_figure(void *context, const Answer *answer, const Figure *figure, const Value *row, const Value *cell)
{
    Totalling *totalling = context;
    Canon value;
    use_relation(totalling, answer->side, answer->relation);
    if (figure->kind == FIGURE_SUM)
        cell_add_to(&totalling->totals[figure->position], cell, 1);
    else if (figure->kind == FIGURE_SUMMED_ROWS)
        totalling->totals[figure->position].left_out[LEFT_NULL] += cell_count(&row[CELL_ROWS]) - cell_count(cell);
    else if (figure->kind == FIGURE_PEAK && codec_read(totalling->codecs->pdata[figure->column], cell, &value, NULL))
        for (Side side = SOURCE; side < SIDES; side++)
            tally_add_peak(totalling->tallies[side], (Peak)figure->position, &value);
}

/* Moves `totals` into both tallies. */
static bool add_totals(Totalling *totalling, const GString *group, GError **error)
{
    const bool ok = tally_add_totals(totalling->tallies[SOURCE], group, totalling->totals, error) &&
                    tally_add_totals(totalling->tallies[TARGET], group, totalling->totals, error);
    for (size_t i = 0; i < tally_width(totalling->plan); i++)
        total_clear(&totalling->totals[i]);
    return ok;
}

static bool add_group(void *context, const Value *row, GError **error)
{
    Totalling *totalling = context;
    const Plan *plan = totalling->plan;
    g_autoptr(GString) group = g_string_new(NULL);
    for (guint i = 0; i < plan->groups->len; i++) {
        Canon value;
        if (!codec_read(totalling->codecs->pdata[g_array_index(plan->groups, size_t, i)], row++, &value, error))
            return false;
        canon_write(group, &value);
    }
    const int64_t rows = cell_count(row++);
    if (plan->sums->len == 0)
        totalling->totals->units = rows;
    for (guint i = 0; i < plan->sums->len; i++, row += 2) {
        totalling->totals[i].left_out[LEFT_NULL] = rows - cell_count(&row[1]);
        if (!cell_add_to(&totalling->totals[i], row, 1))
            return FAIL(error, ERROR_TIMEOUT, "a sum stopped being a number while it was checked");
    }
    return add_totals(totalling, group, error);
}

static void stop_totalling(Totalling *totalling)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        g_clear_pointer(&totalling->tallies[side], tally_free);
        harvest_clear(&totalling->harvests[side]);
    }
    for (size_t i = 0; i < tally_width(totalling->plan); i++)
        total_clear(&totalling->totals[i]);
}

static void start_totalling(void *context)
{
    Totalling *totalling = context;
    stop_totalling(totalling);
    for (Side side = SOURCE; side < SIDES; side++) {
        totalling->harvests[side] = harvest_empty(totalling->spill);
        totalling->tallies[side] = tally_new(totalling->plan, totalling->harvests[side].measures, false);
    }
}

static bool hand_over(Totalling *totalling, Reading readings[SIDES], GError **error)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        if (!tally_finish(totalling->tallies[side], error))
            return false;
        harvest_absorb(&readings[side].harvest, &totalling->harvests[side]);
    }
    return true;
}

static bool add_groups(const Pushdown *pushdown, Totalling *totalling, Reading readings[SIDES], GError **error)
{
    const Side side = pushdown->recipe.group_side;
    for (guint i = 0; i < totalling->plan->relations[side]->len; i++) {
        use_relation(totalling, side, i);
        g_autoptr(Sql) conditions = relation_conditions(totalling->relation);
        pushdown_append_streamed(pushdown, totalling->relation, "NOT IN", conditions);
        size_t width = 0;
        g_autoptr(Sql) sql = recipe_group_query(&pushdown->recipe, totalling->relation, conditions, &width);
        const SummaryQuery query = {
            .sql = sql, .width = width, .sink = add_group, .restart = start_totalling, .context = totalling};
        if (!summary_query_run(totalling->spill->engine, totalling->relation, &query, error))
            return false;
        if (!hand_over(totalling, readings, error))
            return false;
    }
    return true;
}

bool pushdown_add_measures(const Pushdown *pushdown, Reading readings[SIDES], bool by_group, GError **error)
{
    const Plan *plan = pushdown->recipe.plan;
    g_autofree Total *totals = g_new0(Total, tally_width(plan));
    g_autoptr(GString) no_group = g_string_new(NULL);
    Totalling totalling = {.plan = plan, .spill = readings[SOURCE].harvest.measures->spill, .totals = totals};
    start_totalling(&totalling);
    buckets_visit_cleared(&pushdown->buckets, add_figure, &totalling);
    const bool ok = (by_group || add_totals(&totalling, no_group, error)) && hand_over(&totalling, readings, error) &&
                    (!by_group || add_groups(pushdown, &totalling, readings, error));
    stop_totalling(&totalling);
    g_clear_pointer(&totalling.codecs, g_ptr_array_unref);
    return ok;
}
