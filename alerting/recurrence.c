#include "alerting/recurrence.h"

#include "alerting/quality.h"

#include <math.h>

/* The share of rows that a standing fault touches varies a little from night to night. */
#define USUAL_GROWTH 1.25

/* Up to this many rows, a count can halve by chance. */
enum { FEW_ROWS = 10 };

static void add_name(GHashTable *names, const char *kind, const char *name)
{
    g_hash_table_add(names, g_strjoin(":", kind, name, NULL));
}

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool has_all(GHashTable *names, GHashTable *wanted)
{
    GHashTableIter each;
    void *name = NULL;
    g_hash_table_iter_init(&each, wanted);
    while (g_hash_table_iter_next(&each, &name, NULL))
        if (!g_hash_table_contains(names, name))
            return false;
    return true;
}

static GHashTable *fault_names(const TableResult *result)
{
    GHashTable *names = names_new();
    add_name(names, "status", status_name(result->status));
    for (guint i = 0; i < result->causes->len; i++)
        add_name(names, "cause", ((const Cause *)result->causes->pdata[i])->code);
    for (guint i = 0; i < result->schema->len; i++) {
        const SchemaFinding *finding = result->schema->pdata[i];
        if (finding->differs)
            add_name(names, finding->aspect, finding->column);
    }
    g_autoptr(GPtrArray) faults = result_quality_faults(result);
    for (guint i = 0; i < faults->len; i++)
        add_name(names, "quality", faults->pdata[i]);
    return names;
}

static bool has_same_faults(const TableResult *told, const TableResult *later)
{
    g_autoptr(GHashTable) then = fault_names(told);
    g_autoptr(GHashTable) now = fault_names(later);
    return has_all(then, now) && has_all(now, then);
}

/* A fault that hits the same few rows has not grown because the day was small, nor one that hits all on a large day. */
static bool has_grown(double then, double whole_then, double now, double whole_now)
{
    return now > then && (then == 0 || now * MAX(whole_then, 1) > USUAL_GROWTH * then * MAX(whole_now, 1));
}

static bool rows_have_grown(const TableResult *told, int64_t then, const TableResult *later, int64_t now)
{
    return has_grown((double)then, (double)told->rows.side[SOURCE], (double)now, (double)later->rows.side[SOURCE]);
}

/* Where rows were only counted, the gap between the sides stands for the missing or extra ones. */
static int64_t rows_of_kind(const RowCounts *rows, DifferenceKind kind)
{
    if (rows->kind[ROW_MISSING] != COUNT_UNKNOWN || kind == ROW_CHANGED)
        return MAX(rows->kind[kind], 0);
    if (rows->side[SOURCE] == COUNT_UNKNOWN)
        return 0;
    const int64_t gap = rows->side[SOURCE] - rows->side[TARGET];
    return MAX(kind == ROW_MISSING ? gap : -gap, 0);
}

static int64_t graded_rows(const RowCounts *rows)
{
    return rows_of_kind(rows, ROW_MISSING) + rows_of_kind(rows, ROW_EXTRA) + rows_of_kind(rows, ROW_CHANGED) -
           row_counts_excused(rows);
}

/* Excused rows are not counted by kind, so any kind may hold all of them. */
static bool has_more_rows(const TableResult *told, const TableResult *later)
{
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        if (rows_have_grown(told, rows_of_kind(&told->rows, kind), later,
                            rows_of_kind(&later->rows, kind) - row_counts_excused(&later->rows)))
            return true;
    return rows_have_grown(told, graded_rows(&told->rows), later, graded_rows(&later->rows));
}

/* A few bad rows after very many are likely another fault, which the first one's size would let grow unnoticed. */
static bool has_far_fewer_rows(const TableResult *told, const TableResult *later)
{
    const int64_t then = graded_rows(&told->rows), now = graded_rows(&later->rows);
    return now > 0 && then > FEW_ROWS && rows_have_grown(later, 2 * now, told, then);
}

static GHashTable *changed_columns(const TableResult *result)
{
    GHashTable *names = names_new();
    for (guint i = 0; i < result->column_rows->len; i++)
        add_name(names, "column", ((const NamedCount *)result->column_rows->pdata[i])->name);
    return names;
}

static bool has_other_columns(const TableResult *told, const TableResult *later)
{
    g_autoptr(GHashTable) then = changed_columns(told);
    g_autoptr(GHashTable) now = changed_columns(later);
    return !has_all(then, now);
}

static double metric_number(const Metric *metric, Side side)
{
    return metric && metric->value[side] ? g_ascii_strtod(metric->value[side], NULL) : 0;
}

static bool gap_has_grown(const Metric *then, const Metric *now)
{
    return has_grown(fabs(metric_number(then, SOURCE) - metric_number(then, TARGET)), fabs(metric_number(then, SOURCE)),
                     fabs(metric_number(now, SOURCE) - metric_number(now, TARGET)), fabs(metric_number(now, SOURCE)));
}

/* Where changed rows were not found one by one, the sums are the only sign of them. */
static bool has_wider_gap(const TableResult *told, const TableResult *later)
{
    const bool by_sums = later->rows.kind[ROW_CHANGED] == COUNT_UNKNOWN;
    for (guint i = 0; i < later->metrics->len; i++) {
        const Metric *metric = later->metrics->pdata[i];
        const bool graded =
            g_str_equal(metric->name, "signal_rows") || (by_sums && g_str_has_prefix(metric->name, "sum:"));
        if (graded && !metric->group && gap_has_grown(result_find_metric(told, metric->name), metric))
            return true;
    }
    return false;
}

static bool breaks_rules_further(const TableResult *told, const TableResult *later)
{
    for (guint i = 0; i < later->rules->len; i++) {
        const RuleResult *now = later->rules->pdata[i];
        if (now->status != RULE_BROKEN || now->severity < SEVERITY_WARNING)
            continue;
        const RuleResult *then = result_find_rule(told, now->name);
        if (!then || now->origin != then->origin ||
            has_grown((double)then->failing, (double)then->rows, (double)now->failing, (double)now->rows))
            return true;
    }
    return false;
}

bool result_recurs(Problem problem, const TableResult *told, const TableResult *later)
{
    if (later->severity != told->severity)
        return false;
    if (problem != PROBLEM_DATA)
        return problem != PROBLEM_ERROR || g_strcmp0(told->error, later->error) == 0;
    return result_severity_without_rules(later) == result_severity_without_rules(told) &&
           has_same_faults(told, later) && !has_more_rows(told, later) && !has_far_fewer_rows(told, later) &&
           !has_other_columns(told, later) && !has_wider_gap(told, later) && !breaks_rules_further(told, later);
}
