#include "service/schedule/acceptance.h"

#include "alerting/quality.h"
#include "checks/verdict/unusual_size.h"

#include <math.h>

static bool were_paired(const RowCounts *rows)
{
    return rows->kind[ROW_MISSING] != COUNT_UNKNOWN;
}

/* What the two counts alone say: their gap, as missing or as extra rows. */
static RowCounts by_counts_alone(const RowCounts *rows)
{
    const int64_t gap = rows->side[SOURCE] - rows->side[TARGET];
    return (RowCounts){.kind = {[ROW_MISSING] = MAX(gap, 0), [ROW_EXTRA] = MAX(-gap, 0)}};
}

static int64_t graded_rows(const RowCounts *rows)
{
    const RowCounts known = were_paired(rows) ? *rows : by_counts_alone(rows);
    return known.kind[ROW_MISSING] + known.kind[ROW_EXTRA] + MAX(known.kind[ROW_CHANGED], 0) -
           row_counts_excused(&known);
}

/* Rows that are in flight or waived are not counted by kind, so any kind may hold all of them. */
static bool has_more_rows(const RowCounts *accepted_rows, const RowCounts *later_rows)
{
    const RowCounts later = were_paired(later_rows) ? *later_rows : by_counts_alone(later_rows);
    const RowCounts accepted =
        were_paired(accepted_rows) && were_paired(later_rows) ? *accepted_rows : by_counts_alone(accepted_rows);
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++)
        if (later.kind[kind] - row_counts_excused(&later) > MAX(accepted.kind[kind], 0))
            return true;
    return graded_rows(&later) > graded_rows(&accepted);
}

/* A smaller sample should meet only its share of the accepted rows. */
static bool sample_has_more_rows(const TableResult *accepted, const TableResult *later)
{
    if (later->sampled >= accepted->sampled)
        return false;
    const double expected = (double)graded_rows(&accepted->rows) * later->sampled / accepted->sampled;
    const double found = (double)graded_rows(&later->rows);
    return found > expected && size_differs_beyond_chance(found, expected);
}

/* With its length, so that no two lists of texts join to the same identity. */
static void append_text(GString *identity, const char *text)
{
    g_string_append_printf(identity, "%zd:%s", text ? (ssize_t)strlen(text) : -1, text ? text : "");
}

static void append_fields(GString *identity, const GPtrArray *fields)
{
    for (guint i = 0; fields && i < fields->len; i++)
        append_text(identity, ((const Field *)fields->pdata[i])->value);
}

/* The source's values may move on, so they count only where there is no key to know the row by. Hashed. */
static char *row_identity(const Difference *difference)
{
    g_autoptr(GString) identity = g_string_new(difference_kind_name(difference->kind));
    append_fields(identity, difference->key);
    for (guint i = 0; i < difference->columns->len; i++) {
        const ColumnDifference *column = difference->columns->pdata[i];
        append_text(identity, column->name);
        append_text(identity, column->value[TARGET]);
        if (!difference->key)
            append_text(identity, column->value[SOURCE]);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, (gssize)identity->len);
}

/* If the accepted list was cut short, a row that it lacks may well have been accepted. */
static bool has_other_rows(const TableResult *accepted, const TableResult *later)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int64_t listed = 0;
    g_auto(DifferenceReader) accepted_rows = difference_reader(accepted->difference_list);
    for (const Difference *difference = NULL; (difference = difference_reader_next(&accepted_rows));) {
        listed += !difference->in_flight && !difference->waived;
        if (!difference->waived)
            g_hash_table_add(known, row_identity(difference));
    }
    if (listed < graded_rows(&accepted->rows))
        return false;
    g_auto(DifferenceReader) later_rows = difference_reader(later->difference_list);
    for (const Difference *difference = NULL; (difference = difference_reader_next(&later_rows));) {
        g_autofree char *identity = row_identity(difference);
        if (!difference->in_flight && !difference->waived && !g_hash_table_contains(known, identity))
            return true;
    }
    return false;
}

static char *metric_identity(const Metric *metric)
{
    GString *identity = g_string_new(NULL);
    append_text(identity, metric->name);
    append_fields(identity, metric->group);
    return g_string_free(identity, false);
}

static double sum_gap(const Metric *metric)
{
    if (!metric || !g_str_has_prefix(metric->name, "sum:"))
        return 0;
    double sums[SIDES];
    for (Side side = SOURCE; side < SIDES; side++)
        sums[side] = metric->value[side] ? g_ascii_strtod(metric->value[side], NULL) : 0;
    return fabs(sums[SOURCE] - sums[TARGET]);
}

static bool has_wider_sum_gap(const TableResult *accepted, const TableResult *later)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < accepted->metrics->len; i++)
        g_hash_table_insert(known, metric_identity(accepted->metrics->pdata[i]), accepted->metrics->pdata[i]);
    for (guint i = 0; i < later->metrics->len; i++) {
        g_autofree char *identity = metric_identity(later->metrics->pdata[i]);
        if (sum_gap(later->metrics->pdata[i]) > sum_gap(g_hash_table_lookup(known, identity)))
            return true;
    }
    return false;
}

static gboolean is_same_schema_difference(const void *a, const void *b)
{
    const SchemaFinding *first = a;
    const SchemaFinding *second = b;
    return first->differs && g_str_equal(first->aspect, second->aspect) &&
           g_strcmp0(first->column, second->column) == 0;
}

static bool has_other_schema_difference(const TableResult *accepted, const TableResult *later)
{
    for (guint i = 0; i < later->schema->len; i++) {
        const SchemaFinding *finding = later->schema->pdata[i];
        if (finding->differs &&
            !g_ptr_array_find_with_equal_func(accepted->schema, finding, is_same_schema_difference, NULL))
            return true;
    }
    return false;
}

/* Its rows are not known one by one, so it must be the very rewrite that was accepted. */
static bool is_another_rewrite(const TableResult *accepted, const TableResult *later)
{
    if (!result_find_cause(later, "rewritten"))
        return false;
    const Metric *then = result_find_metric(accepted, "digest");
    const Metric *now = result_find_metric(later, "digest");
    return !result_find_cause(accepted, "rewritten") || accepted->rows.side[TARGET] != later->rows.side[TARGET] ||
           (then && now && g_strcmp0(then->value[TARGET], now->value[TARGET]) != 0);
}

static char *key_identity(const GPtrArray *key)
{
    GString *identity = g_string_new(NULL);
    append_fields(identity, key);
    return g_string_free(identity, false);
}

/* Only if the accepted sample had every failing row. A query's rows are not keys, and may change at each run. */
static bool fails_in_other_rows(const RuleResult *accepted, const RuleResult *later)
{
    const guint listed = accepted->keys->len;
    if (accepted->kind == RULE_SQL || listed < accepted->failing || listed == RULE_SAMPLE_KEYS)
        return false;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < listed; i++)
        g_hash_table_add(known, key_identity(accepted->keys->pdata[i]));
    for (guint i = 0; i < later->keys->len; i++) {
        g_autofree char *identity = key_identity(later->keys->pdata[i]);
        if (!g_hash_table_contains(known, identity))
            return true;
    }
    return false;
}

static bool breaks_rules_further(const TableResult *accepted, const TableResult *later)
{
    for (guint i = 0; i < later->rules->len; i++) {
        const RuleResult *now = later->rules->pdata[i];
        if (now->status != RULE_BROKEN)
            continue;
        const RuleResult *then = result_find_rule(accepted, now->name);
        if (!then || then->status != RULE_BROKEN || now->severity > then->severity || now->failing > then->failing ||
            fails_in_other_rows(then, now))
            return true;
    }
    return false;
}

static bool has_other_quality_fault(const TableResult *accepted, const TableResult *later)
{
    g_autoptr(GPtrArray) known = result_quality_faults(accepted);
    return result_has_other_quality_fault(later, known);
}

/* An accepted rule's severity must not cover for the comparison's. A learned cause is held to account by its name. */
static bool compares_worse(const TableResult *accepted, const TableResult *later)
{
    bool learned = false;
    for (guint i = 0; i < later->causes->len; i++)
        learned = learned || cause_is_learned(later->causes->pdata[i]);
    const Severity allowed = MAX(result_severity_without_rules(accepted), learned ? SEVERITY_WARNING : SEVERITY_NONE);
    return result_severity_without_rules(later) > allowed;
}

bool acceptance_covers(const TableResult *accepted, const TableResult *later)
{
    if (later->status == STATUS_ERROR)
        return later->unreachable || (accepted && g_strcmp0(accepted->error, later->error) == 0);
    if (later->severity == SEVERITY_NONE)
        return true;
    if (!accepted || accepted->status == STATUS_ERROR || later->severity > accepted->severity)
        return false;
    if (compares_worse(accepted, later) || is_another_rewrite(accepted, later))
        return false;
    if (breaks_rules_further(accepted, later) || has_other_quality_fault(accepted, later))
        return false;
    if (result_is_rules_only(later))
        return true;
    if (has_more_rows(&accepted->rows, &later->rows) || sample_has_more_rows(accepted, later))
        return false;

    /* Where changed rows were not found one by one, the sums are the only sign of them. */
    if (later->rows.kind[ROW_CHANGED] == COUNT_UNKNOWN && has_wider_sum_gap(accepted, later))
        return false;
    return !has_other_rows(accepted, later) && !has_other_schema_difference(accepted, later);
}
