#include "checks/verdict/null_counts.h"

#include "checks/verdict/grade.h"

void null_counts_report(const Plan *plan, const SideScan scans[SIDES], const Pushdown *pushdown, TableResult *result)
{
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++) {
        g_autofree char *name = g_strconcat("nulls:", plan_column(plan, i)->name, NULL);
        if (plan_column(plan, i)->part == PART_LENGTH || result_find_metric(result, name) != NULL)
            continue;
        int64_t counts[SIDES];
        for (Side side = SOURCE; side < SIDES; side++) {
            const GArray *streamed = scans[side].output.nulls;
            counts[side] = (i < streamed->len ? g_array_index(streamed, int64_t, i) : 0) +
                           (pushdown_covers(pushdown, side) ? pushdown->nulls[i] : 0);
        }
        grade_add_counts(result, name, counts);
    }
}
