#include "service/schedule/history_causes.h"

#include "checks/verdict/unusual_size.h"
#include "common/format.h"
#include "common/moment.h"
#include "service/history/earlier_verdicts.h"

#include <math.h>

enum { WEEKS_BACK = 8, MIN_WEEKS = 3, DAYS_TO_A_NEW_NORMAL = 3 };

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

static GArray *earlier_sizes(Store *store, const char *table, Partition partition, int64_t step, int64_t count,
                             GError **error)
{
    g_autoptr(GPtrArray) labels = earlier_labels(partition, step, count);
    return verdicts_sizes(store, table, labels, error);
}

static int compare_sizes(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static guint count_alike(const GArray *sizes, double size, double factor)
{
    guint alike = 0;
    for (guint i = 0; i < sizes->len; i++) {
        double other = g_array_index(sizes, double, i);
        alike += MAX(size, other) <= MIN(size, other) * sqrt(factor);
    }
    return alike;
}

/* Small tables vary by chance, and a size that two of the weeks had is not unusual. */
static bool is_far_off(GArray *weeks, double size, double factor, double *usual)
{
    if (weeks->len < MIN_WEEKS)
        return false;
    g_array_sort(weeks, compare_sizes);
    *usual = g_array_index(weeks, double, weeks->len / 2);
    return MAX(size, *usual) >= MIN(size, *usual) * factor && size_differs_beyond_chance(size, *usual) &&
           count_alike(weeks, size, factor) < 2;
}

static bool grade_size(Store *store, const TableConfig *table, Partition partition, TableResult *result,
                       int64_t *usual_rows, GError **error)
{
    /* The check itself grades an empty partition, and one that differs much is an alert already. */
    if (table->unusual_size == 0 || result->rows.side[TARGET] <= 0 || result->severity >= SEVERITY_WARNING)
        return true;
    double size = (double)result->rows.side[TARGET] / result->sampled;
    g_autoptr(GArray) weeks = earlier_sizes(store, result->table, partition, 7, WEEKS_BACK, error);
    if (!weeks)
        return false;
    double usual = 0;
    if (!is_far_off(weeks, size, table->unusual_size, &usual))
        return true;
    g_autoptr(GArray) days = earlier_sizes(store, result->table, partition, 1, DAYS_TO_A_NEW_NORMAL, error);
    if (!days)
        return false;
    if (count_alike(days, size, table->unusual_size) == DAYS_TO_A_NEW_NORMAL)
        return true;

    g_autofree char *weekday = partition_format(partition, partition.grain == GRAIN_HOUR ? "%A at %H:00" : "%A");
    *usual_rows = llround(usual);
    result_raise(result, SEVERITY_WARNING, "unusual size: %s rows, where a %s usually has about %s",
                 show_count(llround(size)).text, weekday, show_count(*usual_rows).text);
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

bool history_causes_add(Store *store, const TableConfig *table, Partition partition, TableResult *result,
                        int64_t *usual_rows, GError **error)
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
    return grade_size(store, table, partition, result, usual_rows, error);
}
