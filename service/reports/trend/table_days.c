#include "service/reports/trend/table_days.h"

#include "service/reports/trend/nights.h"
#include "service/reports/trend/shares.h"

static json_t *count_if(bool known, int64_t count)
{
    return known ? json_integer(count) : json_null();
}

static json_t *day_json(const Trend *trend, const TrendDay *day, guint index)
{
    bool counted = day->verdicts > 0;
    const bool compared = counted && !day->rules_only;
    return json_pack(
        "{ss ss ss si so so so so ss? so}", "day", trend_day(trend, index).text, "worst", grade_name(day->worst), "now",
        grade_name(day->now), "alerts", day->alerts, "source_rows", count_if(compared, day->found.rows[SOURCE]),
        "target_rows", count_if(counted, day->found.rows[TARGET]), "differing_rows",
        count_if(compared, day->found.differing), "delay_seconds", count_if(day->synced, day->delay), "night",
        night_outcome_name(day->outcome), "on_time", day->timed ? json_boolean(day->on_time) : json_null());
}

json_t *review_tables(const Trend *trend)
{
    json_t *tables = json_array();
    for (guint i = 0; i < trend->tables->len; i++) {
        const TableTrend *table = trend->tables->pdata[i];
        json_t *days = json_array();
        for (guint day = 0; day < trend->length; day++)
            json_array_append_new(days, day_json(trend, &table->days[day], day));
        json_t *item = json_pack("{ss ss? ss? ss? sb ss?}", "table", table->id, "level", table->level, "reason",
                                 table->reason, "owner", table->owner, "configured", table->config || table->broken,
                                 "differs_since", table->differs_since);
        json_object_update_new(item, shares_of_table(table));
        json_object_set_new(item, "days", days);
        json_array_append_new(tables, item);
    }
    return tables;
}

/* The worst unfixed problem outweighs all past ones. A table with no check ranks above the clean ones. */
static int64_t problem_score(const TableTrend *table, guint days)
{
    static const int64_t points[] = {
        [GRADE_MINOR] = 2, [GRADE_LATE] = 4, [GRADE_ERROR] = 4, [GRADE_WARNING] = 4, [GRADE_CRITICAL] = 8};
    int64_t total = 0;
    int64_t current = 0;
    bool checked = false;
    for (guint i = 0; i < days; i++) {
        const TrendDay *day = &table->days[i];
        total += MAX(points[day->worst], day->outcome > NIGHT_CLEAN || day->timed != day->on_time);
        current = MAX(current, points[day->now]);
        checked |= day->worst != GRADE_UNCHECKED;
    }
    return checked ? current * points[GRADE_CRITICAL] * days + total : 1;
}

static int compare_problem_scores(gconstpointer a, gconstpointer b, void *days)
{
    int64_t more = problem_score(*(TableTrend *const *)b, GPOINTER_TO_UINT(days)) -
                   problem_score(*(TableTrend *const *)a, GPOINTER_TO_UINT(days));
    return (more > 0) - (more < 0);
}

GPtrArray *review_worst_first(const Trend *trend)
{
    GPtrArray *tables = g_ptr_array_new();
    g_ptr_array_extend(tables, trend->tables, NULL, NULL);
    g_ptr_array_sort_with_data(tables, compare_problem_scores, GUINT_TO_POINTER(trend->length));
    return tables;
}
