#include "checks/repair/script_scope.h"

#include "checks/db/sqlite/time_functions.h"
#include "checks/scan/summary_query.h"

enum { MAX_RUNS = 50 };

struct ScriptScope {
    const Relation *target;
    GHashTable *ranges; /* by DbColumn: the condition that it has a value of the partition, unless that is too long */
};

/* Walks a column's values in SQLite's order. Those of a partition are one run of them, if they have one form. */
typedef struct {
    const Dialect *dialect;
    const DbColumn *column;
    Sql *first; /* literals of the run under way, or NULL */
    Sql *last;
    GString *condition;
    guint runs;
} RunFinder;

static void end_run(RunFinder *finder)
{
    if (finder->first != NULL && ++finder->runs <= MAX_RUNS) {
        g_autofree char *name = sql_name(finder->dialect, finder->column->name);
        g_string_append_printf(finder->condition, "%s%s %s %s", finder->runs > 1 ? " OR " : "", name,
                               finder->last != NULL ? "BETWEEN" : "=", finder->first->text->str);
        if (finder->last != NULL)
            g_string_append_printf(finder->condition, " AND %s", finder->last->text->str);
    }
    g_clear_pointer(&finder->first, sql_free);
    g_clear_pointer(&finder->last, sql_free);
}

static void restart(void *context)
{
    RunFinder *finder = context;
    end_run(finder);
    finder->runs = 0;
    g_string_truncate(finder->condition, 0);
}

/* A row is a value, and something other than NULL if that is in the partition. */
static bool take_value(void *context, const Value *row, G_GNUC_UNUSED GError **error)
{
    RunFinder *finder = context;
    if (row[1].kind == VALUE_NULL) {
        end_run(finder);
        return true;
    }
    Sql **end = finder->first == NULL ? &finder->first : &finder->last;
    sql_free(*end);
    *end = sql_new_literal(finder->dialect);
    sql_append_value(*end, &finder->column->type, &row[0]);
    return true;
}

static Sql *values_query(const Relation *target, const Bound *start, const Bound *end)
{
    const DbType *type = &start->column->type;
    g_autofree char *name = sql_name(target->dialect, start->column->name);
    g_autoptr(Sql) inside = sql_new_literal(target->dialect);
    bound_append(start, inside);
    bound_append(end, inside);
    g_autofree char *mark = sql_fill("(CASE WHEN $ THEN 1 END)", inside->text->str);
    g_autofree char *read_value = relation_read_expression(target, type, name);
    g_autofree char *read_mark = relation_read_expression(target, type, mark);
    Sql *sql = sql_new(target->dialect);
    g_string_printf(sql->text, "SELECT %s, %s FROM %s GROUP BY %s ORDER BY %s", read_value, read_mark, target->from,
                    name, name);
    return sql;
}

static bool find_ranges(ResourceBudget *budget, ScriptScope *scope, const Bound *start, const Bound *end,
                        GError **error)
{
    g_autoptr(Sql) sql = values_query(scope->target, start, end);
    g_autoptr(GString) condition = g_string_new(NULL);
    RunFinder finder = {.dialect = scope->target->dialect, .column = start->column, .condition = condition};
    const DbType *const types[] = {&start->column->type, &start->column->type};
    const SummaryQuery query = {
        .sql = sql, .width = 2, .types = types, .sink = take_value, .restart = restart, .context = &finder};
    const bool ok = summary_query_run(budget, scope->target, &query, error);
    end_run(&finder);
    if (finder.runs <= MAX_RUNS)
        g_hash_table_insert(scope->ranges, (gpointer)start->column,
                            sql_fill("($)", finder.runs == 0 ? "1 = 0" : condition->str));
    return ok;
}

static ssize_t input_position(const Relation *target, const DbColumn *column)
{
    for (guint i = 0; i < target->inputs->len; i++)
        if (!relation_input(target, i)->derived && g_str_equal(relation_input(target, i)->column->name, column->name))
            return i;
    return NO_COLUMN;
}

ScriptScope *script_scope_new(ResourceBudget *budget, const Relation *target, GError **error)
{
    if (target->where != NULL && time_functions_are_called(target->where)) {
        error_set(error, ERROR_USAGE, "target_where calls a function that only odsrecon has, so no script could run");
        return NULL;
    }
    g_autoptr(ScriptScope) scope = g_new(ScriptScope, 1);
    *scope = (ScriptScope){.target = target, .ranges = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (guint i = 0; i < target->bounds->len; i++) {
        const Bound *bound = &g_array_index(target->bounds, Bound, i);
        const bool row_will_do = target->is_deleted == NULL && input_position(target, bound->column) != NO_COLUMN;
        if (bound->calls_function && *bound->sign == '>' && !row_will_do &&
            !find_ranges(budget, scope, bound, bound + 1, error))
            return NULL;
    }
    return g_steal_pointer(&scope);
}

void script_scope_free(ScriptScope *scope)
{
    g_hash_table_unref(scope->ranges);
    g_free(scope);
}

static char *append_stored_value(const ScriptScope *scope, const DbColumn *column, const Row *row, Sql *conditions)
{
    const ssize_t position = row != NULL ? input_position(scope->target, column) : NO_COLUMN;
    const char *ranges = g_hash_table_lookup(scope->ranges, column);
    sql_and(conditions);
    if (position != NO_COLUMN) {
        sql_append_name(conditions, column->name);
        sql_append(conditions, " = ");
        sql_append_value(conditions, &column->type, &row->values[position]);
    } else if (ranges != NULL) {
        sql_append(conditions, ranges);
    } else {
        return g_strdup_printf("the forms of %s are too mixed for a script to select the partition", column->name);
    }
    return NULL;
}

char *script_scope_append(const ScriptScope *scope, const Row *row, Sql *conditions)
{
    const Relation *target = scope->target;
    for (guint i = 0; i < target->bounds->len; i++) {
        const Bound *bound = &g_array_index(target->bounds, Bound, i);
        char *unsafe = NULL;
        if (!bound->calls_function)
            bound_append(bound, conditions);
        else if (*bound->sign == '>')
            unsafe = append_stored_value(scope, bound->column, row, conditions);
        if (unsafe != NULL)
            return unsafe;
    }
    if (target->where != NULL) {
        sql_and(conditions);
        sql_append(conditions, target->where);
    }
    return NULL;
}
