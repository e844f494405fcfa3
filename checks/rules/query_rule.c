/* The query is read as a target_query is: as a derived table, so that it can only be a SELECT. */
#include "checks/rules/query_rule.h"

#include "checks/plan/shown_select.h"
#include "checks/rules/rule_reader.h"
#include "checks/rules/rule_tally.h"
#include "checks/scan/summary_query.h"
#include "checks/values/show.h"
#include "common/names.h"

enum { MAX_SHOWN_COLUMNS = 10 };

typedef struct {
    const Plan *plan;
    const Rule *rule;
    const Relation *relation;
    GPtrArray *rows;
} RowSample;

static bool names_masked_column(const TableSpec *spec, const char *query)
{
    g_auto(GStrv) words = g_regex_split_simple("\\W+", query, 0, 0);
    for (char *const *word = words; *word != NULL; word++)
        if (spec_masks_loosely(spec->connection_masks, *word))
            return true;
    return false;
}

static bool may_read_masked(const TableSpec *spec, const Rule *rule, const DbTable *query_result)
{
    for (guint i = 0; i < query_result->columns->len; i++)
        if (spec_masks_loosely(spec->connection_masks, ((const DbColumn *)query_result->columns->pdata[i])->name))
            return true;
    return (spec->mask_columns != NULL && *spec->mask_columns != NULL) || names_masked_column(spec, rule->query);
}

/* Some servers count such rows, and refuse only to select them. */
static bool check_names_differ(const GPtrArray *columns, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < columns->len; i++) {
        char *name = ((const DbColumn *)columns->pdata[i])->name;
        if (!g_hash_table_add(names, name))
            return FAIL(error, ERROR_USAGE, "the query has two columns named '%s'; give each a name of its own", name);
    }
    return true;
}

static GPtrArray *open_query(const Plan *plan, const Rule *rule, GError **error)
{
    g_autoptr(GPtrArray) relations = relations_of_query(&plan->request, rule->query, error);
    if (relations == NULL)
        return NULL;
    Relation *relation = relations->pdata[0];
    relation->has_masked_columns = may_read_masked(plan->spec, rule, relation->table);
    return check_names_differ(relation->table->columns, error) ? g_steal_pointer(&relations) : NULL;
}

bool query_rule_try(const Plan *plan, const Rule *rule, GError **error)
{
    g_autoptr(GPtrArray) relations = open_query(plan, rule, error);
    return relations != NULL;
}

static bool is_alias(const char *name, const char *query)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *regex = g_strdup_printf("\\bas\\W+%s\\b", escaped);
    return g_regex_match_simple(regex, query, G_REGEX_CASELESS, 0);
}

static bool may_show(const RowSample *sample, const char *name)
{
    const Plan *plan = sample->plan;
    if (!sample->relation->has_masked_columns)
        return true;
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++) {
        const DbColumn *stored = plan_column(plan, i)->mapping->stored[TARGET];
        if (stored != NULL && name_equal_any_case(stored->name, name))
            return !plan_column(plan, i)->masked && !is_alias(name, sample->rule->query);
    }
    return false;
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
        g_autofree char *text = may_show(sample, column->name) ? show_value(codec, &row[i]) : g_strdup(MASKED);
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

bool query_rule_run(ResourceBudget *budget, const Plan *plan, const Rule *rule, RuleResult *outcome,
                    GPtrArray *statements, GError **error)
{
    g_autoptr(GPtrArray) relations = open_query(plan, rule, error);
    if (relations == NULL)
        return false;
    Relation *relation = relations->pdata[0];
    g_autofree char *name = g_strconcat("rule ", rule->name, NULL);
    g_autofree char *select = shown_select(relation);
    fields_add(statements, name, select);
    if (!rule_count_relation(budget, relation, &outcome->failing, error))
        return false;
    return outcome->failing == 0 ||
           fetch_sample(budget, &(RowSample){.plan = plan, .rule = rule, .relation = relation, .rows = outcome->keys},
                        relation, error);
}
