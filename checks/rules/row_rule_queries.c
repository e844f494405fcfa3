/*
 * One query counts, for each rule, the rows that the server cannot clear. If there are none, that is all. A few are
 * fetched and tested here. Of many, the server counts those that surely fail, and only the undecided ones and a sample
 * are fetched. The rules that have no SQL share one read of their columns.
 */
#include "checks/rules/row_rule_queries.h"

#include "checks/rules/cluster_groups.h"
#include "checks/rules/row_rule_sql.h"
#include "checks/rules/row_tester.h"

enum { FEW_ROWS = 100000 };

typedef struct {
    const RuleReader *reader;
    RuleTally *tallies;
    GPtrArray *streamed; /* RowRule: those that are left for the read of every row */
    int64_t rows;        /* of the side, or COUNT_UNKNOWN */
} RuleQueries;

/* The rows of one rule for which a test holds, in which $ stands for row_rule_sql(). */
typedef struct {
    const Plan *plan;
    const RowRule *rule;
    const char *test;
} RowChoice;

static void narrow(const void *context, Side side, const Relation *relation, Sql *conditions)
{
    const RowChoice *choice = context;
    g_autofree char *verdict = row_rule_sql(choice->plan, side, relation, choice->rule);
    g_autofree char *test = sql_fill(choice->test, verdict);
    sql_and(conditions);
    sql_append(conditions, test);
}

static bool test_rows(const RuleQueries *queries, const GPtrArray *rules, const Pass *narrowing, int64_t expected_rows,
                      GError **error)
{
    const RuleReader *reader = queries->reader;
    g_autoptr(Spill) spill = spill_new(reader->budget);
    g_auto(SideScan) scan = side_scan_empty(reader->plan, reader->side, spill);
    const RowObserver observer = row_tester_observer(rules, NULL);
    if (!rule_reader_scan(reader, &observer, narrowing, expected_rows, &scan, error))
        return false;
    return row_tester_collect(scan.output.observed, queries->tallies, spec_rule_count(reader->plan->spec), error);
}

static bool test_chosen_rows(const RuleQueries *queries, const RowRule *rule, const char *test, const char *ending,
                             int64_t expected_rows, GError **error)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (gpointer)rule);
    const RowChoice choice = {.plan = queries->reader->plan, .rule = rule, .test = test};
    return test_rows(queries, alone, &(Pass){.narrow = narrow, .context = &choice, .ending = ending}, expected_rows,
                     error);
}

/* The sum of each pattern over the side's rows, after their count. `patterns` has one for each of `rules`. */
static bool sum_at_server(const RuleReader *reader, const GPtrArray *rules, const char *const *patterns,
                          int64_t *counts, GError **error)
{
    for (guint i = 0; i < reader->plan->relations[reader->side]->len; i++) {
        const Relation *relation = plan_relation(reader->plan, reader->side, i);
        g_autoptr(GString) list = g_string_new("COUNT(*)");
        for (guint k = 0; k < rules->len; k++) {
            g_autofree char *verdict = row_rule_sql(reader->plan, reader->side, relation, rules->pdata[k]);
            g_autofree char *term = sql_fill(patterns[k], verdict);
            g_string_append_printf(list, ", SUM(%s)", term);
        }
        g_autoptr(Sql) conditions = relation_conditions(relation);
        g_autoptr(Sql) sql = relation_select(relation, list->str, conditions);
        if (!rule_reader_add_counts(reader, relation, sql, 1 + rules->len, counts, error))
            return false;
    }
    return true;
}

/* Any ten will do, and sorting them all would be the cost of another check. */
static bool fetch_sample(const RuleQueries *queries, const RowRule *rule, GError **error)
{
    if (queries->reader->side == SOURCE || !plan_has_key(queries->reader->plan))
        return true;
    RuleTally *tally = &queries->tallies[rule->position];
    const int64_t counted = tally->rows;
    g_autofree char *limit = g_strdup_printf(" LIMIT %d", RULE_SAMPLE_KEYS);
    if (!test_chosen_rows(queries, rule, "$ = 1", limit, COUNT_UNKNOWN, error))
        return false;
    tally->rows = counted;
    return true;
}

static bool count_then_fetch(const RuleQueries *queries, const RowRule *rule, GError **error)
{
    enum { SURE = 1, UNDECIDED, COUNTS };
    int64_t counts[COUNTS] = {0};
    g_autoptr(GPtrArray) twice = g_ptr_array_new();
    g_ptr_array_add(twice, (gpointer)rule);
    g_ptr_array_add(twice, (gpointer)rule);
    if (!sum_at_server(queries->reader, twice, (const char *[]){"$", "CASE WHEN $ IS NULL THEN 1 ELSE 0 END"}, counts,
                       error))
        return false;
    queries->tallies[rule->position].rows = counts[SURE];
    if (!rule_reader_check_limit(queries->reader, counts[UNDECIDED], error))
        return false;
    if (counts[UNDECIDED] > 0 && !test_chosen_rows(queries, rule, "$ IS NULL", NULL, counts[UNDECIDED], error))
        return false;
    return counts[SURE] == 0 || fetch_sample(queries, rule, error);
}

/* `counted` is the rows that are surely recent, for `fresh`; else those that were not cleared. */
static bool settle(const RuleQueries *queries, const RowRule *rule, int64_t counted, GError **error)
{
    if (rule->rule->kind == RULE_FRESH) {
        queries->tallies[rule->position].rows = counted;
        return counted > 0 || count_then_fetch(queries, rule, error);
    }
    if (counted == 0)
        return true;
    if ((uint64_t)counted > MIN(FEW_ROWS, queries->reader->plan->spec->max_stream_rows))
        return count_then_fetch(queries, rule, error);
    return test_chosen_rows(queries, rule, "COALESCE($, 1) = 1", NULL, counted, error);
}

static bool decide_at_server(RuleQueries *queries, const GPtrArray *rules, GError **error)
{
    const RuleReader *reader = queries->reader;
    g_autofree int64_t *counts = g_new0(int64_t, 1 + rules->len);
    g_autofree const char **patterns = g_new(const char *, rules->len);
    for (guint i = 0; i < rules->len; i++)
        patterns[i] = ((const RowRule *)rules->pdata[i])->rule->kind == RULE_FRESH ? "$" : "COALESCE($, 1)";
    g_autoptr(GError) failure = NULL;
    if (!sum_at_server(reader, rules, patterns, counts, &failure)) {
        if (error_is_refusal(failure) && !rule_reader_is_limited(reader)) {
            g_info("%s: the rules are streamed: %s", reader->plan->spec->id, failure->message);
            g_ptr_array_extend(queries->streamed, (GPtrArray *)rules, NULL, NULL);
            return true;
        }
        g_propagate_prefixed_error(error, g_steal_pointer(&failure), "rules: ");
        return false;
    }
    queries->rows = counts[0];
    for (guint i = 0; i < rules->len; i++)
        if (!settle(queries, rules->pdata[i], counts[1 + i], error))
            return rule_fail(((const RowRule *)rules->pdata[i])->rule, error);
    return true;
}

/* Repeated values that a cluster has found are fetched too, for their keys, unless the partition is too large. */
static bool decide_unique(RuleQueries *queries, const RowRule *rule, GError **error)
{
    const RuleReader *reader = queries->reader;
    int64_t failing = COUNT_UNKNOWN;
    if (!cluster_count_failing(&(GroupedColumns){.reader = *reader, .columns = rule->columns}, NULL, &failing, error))
        return rule_fail(rule->rule, error);
    const bool keys_are_wanted = failing > 0 && reader->side == TARGET && plan_has_key(reader->plan);
    if (failing == COUNT_UNKNOWN || (keys_are_wanted && rule_reader_check_limit(reader, queries->rows, NULL)))
        g_ptr_array_add(queries->streamed, (gpointer)rule);
    else
        queries->tallies[rule->position].rows = failing;
    return true;
}

static bool has_sql(const RuleReader *reader, const RowRule *rule)
{
    for (guint i = 0; i < reader->plan->relations[reader->side]->len; i++) {
        const Relation *relation = plan_relation(reader->plan, reader->side, i);
        g_autofree char *verdict = row_rule_sql(reader->plan, reader->side, relation, rule);
        if (verdict == NULL)
            return false;
    }
    return true;
}

bool row_rules_query(const RuleReader *reader, const GPtrArray *rules, RuleTally *tallies, GError **error)
{
    g_autoptr(GPtrArray) at_server = g_ptr_array_new();
    g_autoptr(GPtrArray) streamed = g_ptr_array_new();
    RuleQueries queries = {.reader = reader, .tallies = tallies, .streamed = streamed, .rows = COUNT_UNKNOWN};
    for (guint i = 0; i < rules->len; i++) {
        const RowRule *rule = rules->pdata[i];
        if (rule->rule->kind != RULE_UNIQUE)
            g_ptr_array_add(rule_reader_uses_server(reader) && has_sql(reader, rule) ? at_server : streamed,
                            (gpointer)rule);
    }
    if ((at_server->len > 0 || rule_reader_is_limited(reader)) && !decide_at_server(&queries, at_server, error))
        return false;
    for (guint i = 0; i < rules->len; i++) {
        const RowRule *rule = rules->pdata[i];
        if (rule->rule->kind == RULE_UNIQUE && !decide_unique(&queries, rule, error))
            return false;
    }
    if (streamed->len > 0 && !rule_reader_check_limit(reader, queries.rows, error))
        return rule_fail(((const RowRule *)streamed->pdata[0])->rule, error);
    if (streamed->len > 0 && !test_rows(&queries, streamed, NULL, queries.rows, error))
        return false;
    for (guint i = 0; i < rules->len; i++)
        tallies[((const RowRule *)rules->pdata[i])->position].known = true;
    return true;
}

/* Any other server that refuses the rule's SQL is streamed. */
bool row_rule_try(const RuleReader *reader, const RowRule *rule, GError **error)
{
    const Relation *relation = plan_relation(reader->plan, reader->side, 0);
    g_autofree char *verdict =
        rule_reader_is_limited(reader) ? row_rule_sql(reader->plan, reader->side, relation, rule) : NULL;
    g_autofree char *condition = verdict != NULL ? sql_fill("$ = 1", verdict) : NULL;
    return rule_reader_try(reader, condition, error);
}
