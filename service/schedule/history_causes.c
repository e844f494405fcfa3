#include "service/schedule/history_causes.h"

#include "common/format.h"

#include <math.h>

enum { WEEKS_BACK = 8, MIN_WEEKS = 3, DAYS_TO_A_NEW_NORMAL = 3, MIN_ROWS_OFF = 10, CHANCE_DEVIATIONS = 4 };

#define VERDICTS " FROM partitions p JOIN checks c ON c.id = p.check_id WHERE p.table_id = ?"

static const char *label_days_before(Partition partition, int64_t days, char label[PARTITION_LABEL_SIZE])
{
    partition.wall -= days * SECONDS_PER_DAY;
    return partition_label(partition, label);
}

static bool find_since(Store *store, TableResult *result, GError **error)
{
    g_autoptr(Rows) good = store_query(store,
                                       "SELECT p.partition_id" VERDICTS " AND p.partition_id < ? AND c.status = 'match'"
                                       " ORDER BY p.partition_id DESC LIMIT 1",
                                       ARGS(arg_text(result->table), arg_text(result->partition)), error);
    if (!good)
        return false;
    g_autoptr(Rows) first = store_query(
        store,
        "SELECT p.partition_id" VERDICTS " AND p.partition_id > ? AND p.partition_id < ? AND c.status = 'differ'"
        " ORDER BY p.partition_id LIMIT 1",
        ARGS(arg_text(result->table), arg_text(good->count ? rows_text(good, 0, 0) : ""), arg_text(result->partition)),
        error);
    if (first)
        result->differs_since = g_strdup(first->count ? rows_text(first, 0, 0) : result->partition);
    return first != NULL;
}

static bool escalate(Store *store, const TableConfig *table, Partition partition, TableResult *result, GError **error)
{
    if (result->severity != SEVERITY_MINOR || table->escalate_after == 0)
        return true;
    int64_t step = table->every == EVERY_WEEK ? 7 : 1;
    for (int64_t back = 1; back < table->escalate_after; back++) {
        char day[PARTITION_LABEL_SIZE];
        label_days_before(partition, back * step, day);
        day[strlen("2026-12-24")] = '\0';
        g_autofree char *last_hour = g_strconcat(day, "T23", NULL);
        g_autoptr(Rows) rows = store_query(
            store, "SELECT 1" VERDICTS " AND p.partition_id BETWEEN ? AND ? AND c.status = 'differ' LIMIT 1",
            ARGS(arg_text(result->table), arg_text(day), arg_text(last_hour)), error);
        if (!rows || rows->count == 0)
            return rows != NULL;
    }
    result_raise(result, SEVERITY_WARNING, "it has differed for %d %s in a row", table->escalate_after,
                 step == 1 ? "days" : "weeks");
    return true;
}

/* Adds the size of the partition that many days earlier, if it was counted. */
static bool add_size(Store *store, const char *table, Partition partition, int64_t days, GArray *sizes, GError **error)
{
    char label[PARTITION_LABEL_SIZE];
    g_autoptr(Rows) rows =
        store_query(store,
                    "SELECT COALESCE(c.source_rows, c.target_rows) / c.sampled" VERDICTS
                    " AND p.partition_id = ? AND c.target_rows IS NOT NULL AND c.sampled > 0",
                    ARGS(arg_text(table), arg_text(label_days_before(partition, days, label))), error);
    if (rows && rows->count) {
        double size = rows_real(rows, 0, 0);
        g_array_append_val(sizes, size);
    }
    return rows != NULL;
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
    return MAX(size, *usual) >= MIN(size, *usual) * factor &&
           fabs(size - *usual) > MAX(MIN_ROWS_OFF, CHANCE_DEVIATIONS * sqrt(*usual)) &&
           count_alike(weeks, size, factor) < 2;
}

static bool judge_size(Store *store, const TableConfig *table, Partition partition, TableResult *result,
                       int64_t *usual_rows, GError **error)
{
    /* An empty partition is the engine's to grade, and one that differs much is an alert already. */
    if (table->unusual_size == 0 || result->rows.side[TARGET] <= 0 || result->severity >= SEVERITY_WARNING)
        return true;
    double size = (double)result->rows.side[TARGET] / result->sampled;
    g_autoptr(GArray) weeks = g_array_new(false, false, sizeof(double));
    for (int64_t week = 1; week <= WEEKS_BACK; week++)
        if (!add_size(store, result->table, partition, week * 7, weeks, error))
            return false;
    double usual = 0;
    if (!is_far_off(weeks, size, table->unusual_size, &usual))
        return true;
    g_autoptr(GArray) days = g_array_new(false, false, sizeof(double));
    for (int64_t day = 1; day <= DAYS_TO_A_NEW_NORMAL; day++)
        if (!add_size(store, result->table, partition, day, days, error))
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
    g_autoptr(Rows) last =
        store_query(store,
                    "SELECT c.covered_columns, c.uncovered_columns" VERDICTS " AND c.status IN ('match', 'differ')"
                    " AND (c.covered_columns <> '[]' OR c.uncovered_columns <> '[]')"
                    " ORDER BY p.partition_id DESC LIMIT 1",
                    ARGS(arg_text(result->table)), error);
    if (!last || last->count == 0)
        return last != NULL;
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    results_parse_names(rows_text(last, 0, 0), known);
    results_parse_names(rows_text(last, 0, 1), known);
    for (guint i = 0; i < result->uncovered->len; i++) {
        const char *name = result->uncovered->pdata[i];
        if (!is_listed(known, name) && !is_listed(result->ignored, name))
            result_note(result,
                        "the new column %s is covered by no sum or hash; compare it, or add it to ignore_columns",
                        name);
    }
    return true;
}

bool patterns_apply(Store *store, const TableConfig *table, Partition partition, TableResult *result,
                    int64_t *usual_rows, GError **error)
{
    *usual_rows = COUNT_UNKNOWN;
    if (result->status == STATUS_DIFFER &&
        !(find_since(store, result, error) && escalate(store, table, partition, result, error)))
        return false;
    return result->status > STATUS_DIFFER ||
           (notice_new_columns(store, result, error) && judge_size(store, table, partition, result, usual_rows, error));
}
