#include "checks/run/record_waivers.h"

#include "checks/verdict/grade.h"
#include "common/names.h"

static bool target_lacks(const TableResult *result, const char *column)
{
    for (guint i = 0; i < result->schema->len; i++) {
        const SchemaFinding *finding = result->schema->pdata[i];
        if (schema_finding_is_lost_column(finding) && strcmp(finding->column, column) == 0)
            return true;
    }
    return false;
}

/* The same waiver, or for a column its renewal; NULL if it has ended. */
static const Waiver *still_in_force(const GPtrArray *waivers, const Waiver *earlier)
{
    if (earlier->kind == WAIVER_COLUMN)
        return waivers_find(waivers, WAIVER_COLUMN, earlier->name);
    for (guint i = 0; waivers != NULL && i < waivers->len; i++)
        if (((const Waiver *)waivers->pdata[i])->id == earlier->id)
            return waivers->pdata[i];
    return NULL;
}

static void cite(TableResult *result, const Waiver *waiver)
{
    g_autofree char *subject = waiver_subject(waiver);
    g_autofree char *what = g_strconcat(subject, " differed on its day", NULL);
    result_add_waiver(result, waiver, what);
}

/* Marks each listed row that is not in flight. */
static void mark_list(TableResult *result, bool waived)
{
    DifferenceList *marked = difference_list_new();
    {
        g_auto(DifferenceReader) reader = difference_reader(result->difference_list);
        for (const Difference *row = NULL; (row = difference_reader_next(&reader)) != NULL;) {
            Difference copy = *row;
            copy.waived = waived && !row->in_flight;
            difference_list_add(marked, &copy);
        }
    }
    difference_list_unref(result->difference_list);
    result->difference_list = marked;
}

/* The record does not say which rows each waiver covered, so if one has ended, none of the rows stays excused. */
static void renew_or_revoke(const Plan *plan, const GPtrArray *earlier, TableResult *result)
{
    g_autoptr(GPtrArray) standing = g_ptr_array_new();
    for (guint i = 0; i < earlier->len; i++) {
        const Waiver *then = earlier->pdata[i];
        if (then->kind == WAIVER_RULE || (then->kind == WAIVER_COLUMN && target_lacks(result, then->name)))
            continue;
        const Waiver *now = still_in_force(plan->request.waivers, then);
        if (now == NULL) {
            grade_ended_waiver(plan, then, result);
            result->rows.waived = result->rows.waived_measures = 0;
            mark_list(result, false);
            return;
        }
        g_ptr_array_add(standing, (gpointer)now);
    }
    for (guint i = 0; i < standing->len; i++)
        cite(result, standing->pdata[i]);
}

static bool ignores_any(const TableSpec *spec, char *const *names)
{
    for (; names != NULL && *names != NULL; names++)
        if (name_matches_any(spec->ignore_columns, *names))
            return true;
    return false;
}

/* Whether the record's differing rows account for all that it holds against the data. */
static bool rests_on_rows_alone(const Plan *plan, const TableResult *result)
{
    static const char *const other_causes[] = {"too_many_in_flight", "unusual_size", "column_emptied", "frozen"};
    const TableSpec *spec = plan->spec;
    if (result->rows.kind[ROW_CHANGED] == COUNT_UNKNOWN || result->lower_bounds || plan->no_digest_reason != NULL ||
        plan->record_read_otherwise || spec->hash_columns != NULL || ignores_any(spec, spec->sums) ||
        ignores_any(spec, spec->group_by))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(other_causes); i++)
        if (result_find_cause(result, other_causes[i]) != NULL)
            return false;
    const Metric *signal = result_find_metric(result, "signal_rows");
    if (signal == NULL || signal->value[SOURCE] == NULL)
        return true;
    const int64_t signalled = g_ascii_strtoll(signal->value[SOURCE], NULL, 10);
    return signalled == result->rows.side[TARGET] ||
           (signalled == result->rows.side[SOURCE] && result->rows.in_flight <= 0);
}

static bool add_cover(GPtrArray *used, const Waiver *waiver)
{
    if (waiver != NULL && !g_ptr_array_find(used, waiver, NULL))
        g_ptr_array_add(used, (gpointer)waiver);
    return waiver != NULL;
}

static bool covers_row(const GPtrArray *waivers, const Difference *row, GPtrArray *used)
{
    g_autofree char *digest = row->key != NULL ? waiver_key_digest(row->key) : NULL;
    if (add_cover(used, waivers_find(waivers, WAIVER_KEY, digest)))
        return true;
    bool covered = row->kind == ROW_CHANGED && row->columns->len > 0;
    for (guint i = 0; covered && i < row->columns->len; i++)
        covered = add_cover(
            used, waivers_find(waivers, WAIVER_COLUMN, ((const ColumnDifference *)row->columns->pdata[i])->name));
    return covered;
}

static bool covers_listed_rows(const GPtrArray *waivers, const TableResult *result, int64_t graded, GPtrArray *used)
{
    g_auto(DifferenceReader) reader = difference_reader(result->difference_list);
    for (const Difference *row = NULL; (row = difference_reader_next(&reader)) != NULL;) {
        if (row->in_flight || row->waived)
            continue;
        if (!covers_row(waivers, row, used))
            return false;
        graded--;
    }
    return graded == 0;
}

/* More rows are examined than are listed, and the columns in which they differ outlast the list. */
static bool covers_examined_rows(const GPtrArray *waivers, const TableResult *result, int64_t graded, GPtrArray *used)
{
    bool covered = result->examined_rows == graded && result->column_rows->len > 0;
    for (guint i = 0; covered && i < result->column_rows->len; i++)
        covered = add_cover(
            used, waivers_find(waivers, WAIVER_COLUMN, ((const NamedCount *)result->column_rows->pdata[i])->name));
    return covered;
}

static void clear_covered_rows(const Plan *plan, TableResult *result)
{
    const GPtrArray *waivers = plan->request.waivers;
    RowCounts *rows = &result->rows;
    const int64_t graded =
        rows->kind[ROW_MISSING] + rows->kind[ROW_EXTRA] + rows->kind[ROW_CHANGED] - row_counts_excused(rows);
    if (!rests_on_rows_alone(plan, result) || graded <= 0)
        return;
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    if (!covers_examined_rows(waivers, result, graded, used)) {
        g_ptr_array_set_size(used, 0);
        if (!covers_listed_rows(waivers, result, graded, used))
            return;
    }
    for (guint i = 0; i < used->len; i++)
        cite(result, used->pdata[i]);
    rows->waived = MAX(rows->waived, 0) + graded;
    mark_list(result, true);
    GPtrArray *const cleared[] = {result->findings, result->causes, result->column_rows};
    for (size_t i = 0; i < G_N_ELEMENTS(cleared); i++)
        g_ptr_array_set_size(cleared[i], 0);
    result->examined_rows = 0;
    result->status = STATUS_MATCH;
    result->severity = SEVERITY_NONE;
}

/* A record of an absent table has no columns or rows to excuse. */
static bool may_change(const Plan *plan, const GPtrArray *earlier, const TableResult *result)
{
    bool may = earlier->len > 0 || (plan->request.waivers != NULL && plan->request.waivers->len > 0);
    for (guint i = 0; i < result->schema->len; i++) {
        const SchemaFinding *finding = result->schema->pdata[i];
        if (strcmp(finding->aspect, "table") == 0)
            return false;
        may = may || (schema_finding_is_lost_column(finding) &&
                      finding->differs == name_matches_any(plan->spec->ignore_columns, finding->column));
    }
    return may;
}

void record_apply_waivers(const Plan *plan, const GPtrArray *earlier, TableResult *result)
{
    if (!may_change(plan, earlier, result))
        return;
    grade_forget_schema(result);
    renew_or_revoke(plan, earlier, result);
    clear_covered_rows(plan, result);
    grade_schema(plan, result);
}
