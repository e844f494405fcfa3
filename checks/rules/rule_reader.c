#include "checks/rules/rule_reader.h"

#include "checks/pushdown/buckets.h"
#include "checks/pushdown/side_methods.h"
#include "checks/scan/summary_query.h"
#include "checks/scan/throttle.h"
#include "common/format.h"

bool rule_reader_uses_server(const RuleReader *reader)
{
    return side_may_compute(reader->plan, reader->side) &&
           side_dialect_without_checksums(reader->plan, reader->side) == NULL;
}

bool rule_reader_is_limited(const RuleReader *reader)
{
    return rule_reader_uses_server(reader) && side_is_cluster(reader->plan, reader->side);
}

bool rule_reader_check_limit(const RuleReader *reader, int64_t rows, GError **error)
{
    if (!rule_reader_is_limited(reader) || (uint64_t)rows <= reader->plan->spec->max_stream_rows)
        return true;
    return FAIL(error, ERROR_FAILED,
                "%s cannot decide it for %s, and fetching them would pass max_stream_rows; raise that, or write the "
                "rule as SQL",
                plan_relation(reader->plan, reader->side, 0)->label, show_rows(rows).text);
}

typedef struct {
    size_t width;
    int64_t *counts;
    bool arrived;
} CountRow;

static bool keep_counts(void *context, const Value *row, GError **error)
{
    CountRow *kept = context;
    kept->arrived = true;
    for (size_t i = 0; i < kept->width; i++) {
        kept->counts[i] = cell_count(&row[i]);
        if (kept->counts[i] < 0)
            return FAIL(error, ERROR_FAILED, "the server gave a count that is no whole number");
    }
    return true;
}

bool rule_reader_add_counts(const RuleReader *reader, const Relation *relation, const Sql *sql, size_t width,
                            int64_t *counts, GError **error)
{
    g_autofree int64_t *own = g_new0(int64_t, width);
    CountRow row = {.width = width, .counts = own};
    const SummaryQuery query = {.sql = sql, .width = width, .sink = keep_counts, .context = &row};
    if (!throttle_wait_on_pool(relation->pool, error))
        return false;
    if (!summary_query_run(reader->budget, relation, &query, error))
        return false;
    for (size_t i = 0; i < width; i++)
        counts[i] += own[i];
    return row.arrived || FAIL(error, ERROR_FAILED, "counting in %s gave no row", relation->label);
}

bool rule_count_relation(ResourceBudget *budget, const Relation *relation, int64_t *rows, GError **error)
{
    g_autoptr(Sql) conditions = relation_conditions(relation);
    if (!throttle_wait_on_pool(relation->pool, error))
        return false;
    return summary_query_count(budget, relation, conditions, rows, error);
}

bool rule_reader_count_rows(const RuleReader *reader, int64_t *rows, GError **error)
{
    *rows = 0;
    for (guint i = 0; i < reader->plan->relations[reader->side]->len; i++) {
        int64_t own = 0;
        if (!rule_count_relation(reader->budget, plan_relation(reader->plan, reader->side, i), &own, error))
            return false;
        *rows += own;
    }
    return true;
}

bool rule_reader_scan(const RuleReader *reader, const RowObserver *observer, const Pass *narrowing,
                      int64_t expected_rows, SideScan *scan, GError **error)
{
    Pass pass = narrowing != NULL ? *narrowing : (Pass){0};
    pass.plan = reader->plan;
    pass.kind = PASS_DIGEST;
    pass.totals_only = true;
    pass.observers[reader->side] = observer;
    SideScan *scans[SIDES] = {NULL, NULL};
    scans[reader->side] = scan;
    if (!scan_sides(&pass, scans, NULL, error))
        return false;
    if (scan->output.rows >= expected_rows || !side_is_cluster(reader->plan, reader->side))
        return true;
    return FAIL(error, ERROR_FAILED,
                "%s counted %s, but sent %s: it is changing, or the server or a proxy limits the rows of a result",
                plan_relation(reader->plan, reader->side, 0)->label, show_rows(expected_rows).text,
                show_count(scan->output.rows).text);
}

bool rule_reader_try(const RuleReader *reader, const char *condition, GError **error)
{
    return summary_query_try(reader->budget, plan_relation(reader->plan, reader->side, 0), condition, error);
}
