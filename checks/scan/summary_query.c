#include "checks/scan/summary_query.h"

#include "checks/model/read_errors.h"
#include "checks/plan/plan.h"
#include "checks/scan/throttle.h"

typedef struct {
    ResourceBudget *budget;
    const Relation *relation;
    const SummaryQuery *query;
} SummaryCall;

static bool run_from_start(Db *db, void *context, GError **error)
{
    const SummaryCall *call = context;
    const SummaryQuery *summary = call->query;
    if (summary->restart != NULL)
        summary->restart(summary->context);
    const DbQuery query = {.sql = summary->sql,
                           .width = summary->width,
                           .types = summary->types,
                           .utc_offset = call->relation->utc_offset,
                           .reads_masked = call->relation->has_masked_columns,
                           .sink = summary->sink,
                           .context = summary->context};
    return throttle_query(call->budget, db, &query, error);
}

bool summary_query_run(ResourceBudget *budget, const Relation *relation, const SummaryQuery *query, GError **error)
{
    SummaryCall call = {.budget = budget, .relation = relation, .query = query};
    if (!db_pool_run(relation->pool, run_from_start, &call, error))
        return read_error_mark(error, READ_ROWS, relation->label);
    return true;
}

/* A count that comes with an exponent may have been rounded, and two different ones would then be equal. */
static bool keep_count(void *rows, const Value *row, GError **error)
{
    g_autofree char *text = value_to_text(row);
    if (!g_regex_match_simple("^ *\\d+(\\.0*)? *$", text, G_REGEX_RAW, 0))
        return FAIL(error, ERROR_FAILED, "the count arrived as '%.40s', which is not an exact number", text);
    *(int64_t *)rows = g_ascii_strtoll(text, NULL, 10);
    return true;
}

bool summary_query_count(ResourceBudget *budget, const Relation *relation, const Sql *conditions, int64_t *rows,
                         GError **error)
{
    g_autoptr(Sql) sql = relation_select(relation, sql_count_rows(relation->dialect), conditions);
    const SummaryQuery query = {.sql = sql, .width = 1, .sink = keep_count, .context = rows};
    *rows = COUNT_UNKNOWN;
    if (!summary_query_run(budget, relation, &query, error))
        return false;
    if (*rows == COUNT_UNKNOWN)
        return FAIL(error, ERROR_FAILED, "counting %s gave no row", relation->label);
    return true;
}

static bool ignore_row(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const Value *row, G_GNUC_UNUSED GError **error)
{
    return true;
}

bool summary_query_try(ResourceBudget *budget, const Relation *relation, const char *condition, GError **error)
{
    Relation unmasked = *relation;
    unmasked.has_masked_columns = false; /* no row is read, so no message can quote one */
    g_autoptr(Sql) conditions = relation_conditions(relation);
    if (condition != NULL) {
        sql_and(conditions);
        sql_append(conditions, condition);
    }
    if (!relation->dialect->has_strict_mode) {
        sql_and(conditions);
        sql_append(conditions, "1 = 0");
    }
    g_autofree char *list =
        relation->inputs->len > 0 ? plan_select_list(relation, relation->inputs->len) : g_strdup("1");
    g_autoptr(Sql) sql = relation_select(relation, list, conditions);
    sql_append(sql, relation->dialect->has_strict_mode ? " LIMIT 0" : "");
    const SummaryQuery query = {.sql = sql, .width = MAX(relation->inputs->len, 1), .sink = ignore_row};
    return summary_query_run(budget, &unmasked, &query, error);
}
