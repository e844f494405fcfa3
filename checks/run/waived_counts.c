#include "checks/run/waived_counts.h"

#include "checks/match/value_list.h"
#include "checks/match/waived_keys.h"
#include "checks/plan/column_plan.h"
#include "checks/scan/summary_query.h"
#include "checks/scan/throttle.h"
#include "checks/values/geometry.h"

/*
 * The history does not hold a masked value, and a server cannot be asked for a rounded one. Nor for a geometry: to
 * PostgreSQL, boxes of one area are equal.
 */
static bool can_look_up(const Waiver *waiver, const Plan *keyed)
{
    for (size_t i = 0; i < keyed->role_end[ROLE_KEY]; i++) {
        const Comparison *comparison = &plan_column(keyed, i)->comparison;
        if (g_strcmp0(waiver_key_value(waiver, keyed, i), MASKED) == 0 || comparison->rounds ||
            comparison->kind >= COMPARE_JSON || comparison->reader == &geometry_reader ||
            comparison->reader == &geometric_text_reader)
            return false;
    }
    return waiver_fits_key(waiver, keyed);
}

static bool append_key(Sql *sql, const Plan *keyed, Side side, const Relation *relation, const Waiver *waiver,
                       GError **error)
{
    g_autoptr(GPtrArray) readers = plan_codecs(keyed, side, relation);
    g_autoptr(GPtrArray) writers = plan_codecs(keyed, side, relation);
    for (size_t i = 0; i < keyed->role_end[ROLE_KEY]; i++) {
        g_autofree char *text = g_strdup(waiver_key_value(waiver, keyed, i));
        CanonicalValue canonical;
        if (!waiver_key_read(readers->pdata[i], text, &canonical, error))
            return false;
        g_autoptr(GPtrArray) values = g_ptr_array_new();
        g_ptr_array_add(values, &canonical);
        sql_append(sql, i > 0 ? " AND " : "");
        sql_append_one_of(sql, relation_input(relation, i), writers->pdata[i], values);
    }
    return true;
}

static bool count_side(ResourceBudget *budget, const Plan *keyed, Side side, const GPtrArray *waivers, int64_t *total,
                       GError **error)
{
    for (guint i = 0; i < keyed->relations[side]->len; i++) {
        const Relation *relation = plan_relation(keyed, side, i);
        g_autoptr(Sql) conditions = sql_new(relation->dialect);
        relation_append_filter(relation, conditions);
        sql_and(conditions);
        for (guint k = 0; k < waivers->len; k++) {
            sql_append(conditions, k > 0 ? " OR " : "(");
            if (!append_key(conditions, keyed, side, relation, waivers->pdata[k], error))
                return false;
        }
        sql_append(conditions, ")");
        int64_t rows = 0;
        if (!throttle_wait_on_pool(relation->pool, error) ||
            !summary_query_count(budget, relation, conditions, &rows, error))
            return false;
        *total += rows;
    }
    return true;
}

static GPtrArray *usable_waivers(const Plan *keyed, TableResult *result)
{
    GPtrArray *usable = g_ptr_array_new();
    for (guint i = 0; i < keyed->request.waivers->len; i++) {
        Waiver *waiver = keyed->request.waivers->pdata[i];
        if (waiver->kind == WAIVER_KEY && waiver->key != NULL && can_look_up(waiver, keyed))
            g_ptr_array_add(usable, waiver);
        else if (waiver->kind == WAIVER_KEY)
            result_note(result, "the waiver of a row by %s was not applied: a count cannot look that key up",
                        waiver->name);
    }
    return usable;
}

bool count_waived_keys(ResourceBudget *budget, const Plan *plan, const Counts *counts, TableResult *result,
                       GError **error)
{
    if (counts->side[SOURCE] == counts->side[TARGET] || !waivers_have_kind(plan->request.waivers, WAIVER_KEY))
        return true;
    g_autoptr(Plan) keyed = column_plan_new(plan, error);
    if (keyed == NULL)
        return false;
    column_plan_add_key(keyed);
    if (!column_plan_finish(keyed, error))
        return false;
    g_autoptr(GPtrArray) waivers = usable_waivers(keyed, result);
    int64_t rows[SIDES] = {0, 0};
    for (Side side = SOURCE; side < SIDES && waivers->len > 0; side++)
        if (!count_side(budget, keyed, side, waivers, &rows[side], error))
            return FAIL_WITHIN(error, "counting the rows of the waived keys: ");
    result->waived_gap = rows[SOURCE] - rows[TARGET];
    for (guint i = 0; i < waivers->len && result->waived_gap != 0; i++) {
        const Waiver *waiver = waivers->pdata[i];
        g_autofree char *what = g_strconcat("a row by ", waiver->name, " is left out of the counts", NULL);
        result_add_waiver(result, waiver, what);
    }
    return true;
}
