/* The query is read as a target_query is: as a derived table, so that it can only be a SELECT. */
#include "checks/rules/query_rule.h"

#include "checks/rules/rule_reader.h"
#include "checks/rules/rule_tally.h"
#include "checks/scan/summary_query.h"
#include "checks/values/show.h"
#include "common/names.h"

enum { MAX_SHOWN_COLUMNS = 10 };

typedef struct {
    const Plan *plan;
    const Relation *relation;
    GPtrArray *rows;
} RowSample;

static bool has_masks(const Plan *plan)
{
    return plan->spec->mask_columns != NULL && *plan->spec->mask_columns != NULL;
}

static GPtrArray *open_query(const Plan *plan, const Rule *rule, GError **error)
{
    GPtrArray *relations = relations_of_query(&plan->request, rule->query, error);
    if (relations != NULL)
        ((Relation *)relations->pdata[0])->has_masked_columns = has_masks(plan);
    return relations;
}

bool query_rule_try(const Plan *plan, const Rule *rule, GError **error)
{
    g_autoptr(GPtrArray) relations = open_query(plan, rule, error);
    return relations != NULL;
}

static bool may_show(const Plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++) {
        const DbColumn *stored = plan_column(plan, i)->mapping->stored[TARGET];
        if (stored != NULL && name_equal_any_case(stored->name, name))
            return !plan_column(plan, i)->masked;
    }
    return !has_masks(plan);
}

static void forget_rows(void *context)
{
    g_ptr_array_set_size(((RowSample *)context)->rows, 0);
}

/* Not every dialect has LIMIT, so it ends the query by refusing a row. */
static bool keep_row(void *context, const Value *row, GError **error)
{
    const RowSample *sample = context;
    if (sample->rows->len == RULE_SAMPLE_KEYS)
        return FAIL(error, ERROR_FAILED, "the sample is full");
    const CompareOptions exact = {.strict = true, .same_zone = true, .scale = UNBOUNDED, .digits = UNBOUNDED};
    GPtrArray *fields = fields_new();
    g_ptr_array_add(sample->rows, fields);
    for (guint i = 0; i < sample->relation->inputs->len; i++) {
        const DbColumn *column = relation_input(sample->relation, i)->column;
        const Comparison comparison = comparison_choose(&column->type, &column->type, &exact);
        g_autoptr(Codec) codec = codec_new(&comparison, TARGET, &column->type, sample->relation->zone);
        g_autofree char *text = may_show(sample->plan, column->name) ? show_value(codec, &row[i]) : g_strdup(MASKED);
        sample_fields_add(fields, column->name, text);
    }
    return true;
}

static bool fetch_sample(ResourceBudget *budget, RowSample *sample, Relation *relation, GError **error)
{
    const size_t width = MIN(relation->table->columns->len, MAX_SHOWN_COLUMNS);
    g_autofree const DbType **types = g_new(const DbType *, width);
    for (size_t i = 0; i < width; i++) {
        relation_add_column(relation, relation->table->columns->pdata[i]);
        types[i] = &relation_input(relation, i)->column->type;
    }
    g_autofree char *list = plan_select_list(relation, width);
    g_autoptr(Sql) conditions = sql_new(relation->dialect);
    g_autoptr(Sql) sql = relation_select(relation, list, conditions);
    if (relation->dialect->checksums != NULL) /* all of those have LIMIT */
        g_string_append_printf(sql->text, " LIMIT %d", RULE_SAMPLE_KEYS);
    const SummaryQuery query = {
        .sql = sql, .width = width, .types = types, .sink = keep_row, .restart = forget_rows, .context = sample};
    g_autoptr(GError) failure = NULL;
    if (summary_query_run(budget, relation, &query, &failure) || sample->rows->len == RULE_SAMPLE_KEYS)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool query_rule_run(ResourceBudget *budget, const Plan *plan, const Rule *rule, int64_t *rows, GPtrArray *sample,
                    GError **error)
{
    g_autoptr(GPtrArray) relations = open_query(plan, rule, error);
    if (relations == NULL)
        return false;
    Relation *relation = relations->pdata[0];
    g_autoptr(Sql) conditions = sql_new(relation->dialect);
    g_autoptr(Sql) count = relation_select(relation, sql_count_rows(relation->dialect), conditions);
    *rows = 0;
    const RuleReader reader = {.budget = budget, .plan = plan, .side = TARGET};
    if (!rule_reader_add_counts(&reader, relation, count, 1, rows, error))
        return false;
    return *rows == 0 ||
           fetch_sample(budget, &(RowSample){.plan = plan, .relation = relation, .rows = sample}, relation, error);
}
