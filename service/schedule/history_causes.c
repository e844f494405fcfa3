#include "service/schedule/history_causes.h"

#include "common/moment.h"
#include "service/history/earlier_verdicts.h"
#include "service/schedule/learned_warnings.h"

/* The labels of `count` partitions before this one, `step` days apart. */
static GPtrArray *earlier_labels(Partition partition, int64_t step, int64_t count)
{
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    for (int64_t i = 0; i < count; i++) {
        char label[PARTITION_LABEL_SIZE];
        partition.wall -= step * SECONDS_PER_DAY;
        g_ptr_array_add(labels, g_strdup(partition_label(partition, label)));
    }
    return labels;
}

static bool escalate(Store *store, const TableConfig *table, Partition partition, TableResult *result, GError **error)
{
    if (result->severity != SEVERITY_MINOR || table->escalate_after == 0)
        return true;
    const int64_t step = table->every == EVERY_WEEK ? 7 : 1;
    const Partition day = {.grain = GRAIN_DAY, .wall = partition.wall};
    g_autoptr(GPtrArray) days = earlier_labels(day, step, table->escalate_after - 1);
    bool differ = false;
    if (!verdicts_differ_on_all(store, result->table, days, &differ, error))
        return false;
    if (differ)
        result_raise(result, SEVERITY_WARNING, "it has differed for %d %s in a row", table->escalate_after,
                     step == 1 ? "days" : "weeks");
    return true;
}

static bool is_listed(GPtrArray *names, const char *name)
{
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

/* Compares with the last verdict that saw columns, so a column is announced once. */
static bool notice_new_columns(Store *store, TableResult *result, GError **error)
{
    if (result->uncovered->len == 0)
        return true;
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    if (!verdicts_add_columns(store, result->table, result->partition, known, error))
        return false;
    for (guint i = 0; known->len > 0 && i < result->uncovered->len; i++) {
        const char *name = result->uncovered->pdata[i];
        if (!is_listed(known, name) && !is_listed(result->ignored, name))
            result_note(result,
                        "the new column %s is covered by no sum or hash; compare it, or add it to ignore_columns",
                        name);
    }
    return true;
}

bool history_causes_add(Store *store, const TableConfig *table, Partition partition, const GPtrArray *waivers,
                        TableResult *result, int64_t *usual_rows, GError **error)
{
    *usual_rows = COUNT_UNKNOWN;
    if (result->status == STATUS_ERROR || result->status == STATUS_WAITING)
        return true;
    if (result->status == STATUS_DIFFER) {
        if (!verdicts_differing_since(store, result->table, result->partition, &result->differs_since, error))
            return false;
        if (!escalate(store, table, partition, result, error))
            return false;
    }
    if (!notice_new_columns(store, result, error))
        return false;
    return learned_warnings_add(store, table, partition, waivers, result, usual_rows, error);
}
