#include "service/history/statement_list.h"

static void clear_statement(void *statement)
{
    g_free((Arg *)((Statement *)statement)->args);
}

GArray *statements_new(void)
{
    GArray *statements = g_array_new(false, false, sizeof(Statement));
    g_array_set_clear_func(statements, clear_statement);
    return statements;
}

void statements_add(GArray *statements, const char *sql, const Arg *args)
{
    const Statement statement = {.sql = sql, .args = args_copy(args)};
    g_array_append_val(statements, statement);
}

char *statement_insert_sql(const char *into, size_t width)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (?", into);
    for (size_t i = 1; i < width; i++)
        g_string_append(sql, ", ?");
    return g_string_free(g_string_append_c(sql, ')'), false);
}
