#include "service/setup/init_not_null.h"

#include "service/setup/init_rule_columns.h"

/* For each table, so that the config of many wide tables stays within its size. */
enum { MAX_NOT_NULL_RULES = 100 };

typedef struct {
    const DbTable *table;
    const GPtrArray *columns; /* DbColumn */
    GPtrArray *rows;          /* one, with 1 for each column that holds such a value */
} EmptyValueSearch;

/* Other types may be large, and would be read only for the rule. */
static bool is_scalar(const DbType *type)
{
    return type->kind != TYPE_OTHER && type->kind != TYPE_BINARY && type->kind != TYPE_JSON && !type_is_nested(type);
}

static bool may_be_empty(const Dialect *dialect, const DbType *type)
{
    if (type->kind == TYPE_TEXT || type->kind == TYPE_ANY)
        return true;
    return dialect->has_zero_values && type_is_moment(type);
}

/* A NULL in the key is a missing or extra row already, and one in the partition column is in no partition. */
static bool is_checked_already(const Proposal *proposal, const DbColumn *column, const DbColumn *copy)
{
    const GArray *partition = proposal->findings->partition[TARGET];
    return g_ptr_array_find(proposal->findings->key, column->name, NULL) ||
           (partition->len > 0 && g_str_equal(g_array_index(partition, PartitionColumn, 0).column, copy->name));
}

static bool is_candidate(const Proposal *proposal, const DbColumn *column)
{
    if (column->nullable || !is_scalar(&column->type) || !column_name_is_printable(column))
        return false;
    const DbColumn *copy = rule_target_column(proposal, column);
    return copy && is_scalar(&copy->type) && !is_checked_already(proposal, column, copy);
}

static bool is_enum_without_empty_label(const Dialect *dialect, const Proposal *proposal, const DbColumn *column)
{
    if (!column->type.is_enum || dialect->has_zero_values)
        return false;
    for (guint i = 0; i < proposal->rules->len; i++) {
        const ProposedRule *rule = proposal->rules->pdata[i];
        if (rule->kind == RULE_VALUES && rule->columns->pdata[0] == column->name)
            return !rule->has_blank_label;
    }
    return false;
}

static bool search_empty_values(Db *db, void *context, GError **error)
{
    EmptyValueSearch *search = context;
    g_autoptr(Sql) sql = sql_new(db->dialect);
    for (guint i = 0; i < search->columns->len; i++) {
        g_autofree char *name = sql_name(db->dialect, ((const DbColumn *)search->columns->pdata[i])->name);
        g_autofree char *test = sql_fill("max(typeof($) IN ('text', 'blob') AND (trim($) = '' OR "
                                         "CAST($ AS text) LIKE '0000-00-00%'))",
                                         name);
        g_string_append_printf(sql->text, "%s%s", i > 0 ? ", " : "SELECT ", test);
    }
    sql_append(sql, " FROM ");
    sql_append_table(sql, search->table->schema, search->table->name);
    search->rows = db_fetch(db, sql, search->columns->len, error);
    return search->rows != NULL;
}

/* Moves to `names` each of `columns` that holds '' or a zero date, or all if the table cannot be read. */
static void set_aside_empty_columns(DbPool *source, const DbTable *table, GPtrArray *columns, GPtrArray *names)
{
    EmptyValueSearch search = {.table = table, .columns = columns};
    g_autoptr(GError) failure = NULL;
    const bool was_read = db_pool_run(source, search_empty_values, &search, &failure);
    g_autoptr(GPtrArray) rows = search.rows;
    const guint count = columns->len;
    for (guint cell = 0, at = 0; cell < count; cell++) {
        if (was_read && db_cell_number(rows, 0, cell, 0) == 0)
            at++;
        else
            g_ptr_array_add(names, ((const DbColumn *)g_ptr_array_steal_index(columns, at))->name);
    }
}

static void add_rules(Proposal *proposal, const GPtrArray *columns)
{
    g_autoptr(GPtrArray) surplus = g_ptr_array_new();
    for (guint i = 0; i < columns->len; i++) {
        const DbColumn *column = columns->pdata[i];
        if (i >= MAX_NOT_NULL_RULES) {
            g_ptr_array_add(surplus, column->name);
            continue;
        }
        ProposedRule *rule = proposed_rule_new(RULE_NOT_NULL);
        g_ptr_array_add(rule->columns, column->name);
        g_ptr_array_insert(proposal->rules, (gint)i, rule);
    }
    if (surplus->len > 0)
        rule_note_left_out(proposal, RULE_NOT_NULL, surplus, "the table has many already");
}

void init_propose_not_null(DbPool *source, const Dialect *dialect, Proposal *proposal)
{
    const DbTable *table = proposal->tables[SOURCE];
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GPtrArray) maybe_empty = g_ptr_array_new();
    for (guint i = 0; i < table->columns->len; i++) {
        DbColumn *column = table->columns->pdata[i];
        if (!is_candidate(proposal, column))
            continue;
        if (may_be_empty(dialect, &column->type) && !is_enum_without_empty_label(dialect, proposal, column))
            g_ptr_array_add(maybe_empty, column->name);
        else
            g_ptr_array_add(columns, column);
    }
    if (columns->len > 0 && ((const DbColumn *)columns->pdata[0])->type.dynamic)
        set_aside_empty_columns(source, table, columns, maybe_empty);
    add_rules(proposal, columns);
    if (maybe_empty->len > 0)
        rule_note_left_out(proposal, RULE_NOT_NULL, maybe_empty, "may be empty");
}
