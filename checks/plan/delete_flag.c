#include "checks/plan/delete_flag.h"

/* Times before this are how a column that cannot be NULL says "never": MySQL's zero date, or the epoch in any zone. */
#define FIRST_REAL_DAY "1970-01-02"

/* Debezium writes the text 'true', and Airbyte a time as text. */
#define TRUE_WORDS "('true', 't', 'yes', 'y', 'on', '1')"
#define MARKED_AS_TEXT "LOWER(RTRIM($)) IN " TRUE_WORDS " OR $ LIKE '____-__-__%' AND $ >= '" FIRST_REAL_DAY "'"

static char *compare_with(const Relation *relation, const DbType *type, const char *sign, Value value)
{
    g_autoptr(Sql) sql = sql_new_literal(relation->dialect);
    g_string_printf(sql->text, "$ %s ", sign);
    sql_append_value(sql, type, &value);
    return g_strdup(sql->text->str);
}

/* With $ for the column, which is not NULL. */
static char *pattern_for(const Relation *relation, const DbType *type)
{
    if (type->dynamic)
        return g_strdup(MARKED_AS_TEXT " OR typeof($) IN ('integer', 'real') AND $ <> 0");
    if (type->kind == TYPE_TEXT && !type->is_enum)
        return g_strdup(MARKED_AS_TEXT);
    if (type->kind == TYPE_TEXT)
        return g_strdup("LOWER(CONCAT($, '')) IN " TRUE_WORDS);
    if (type_is_number(type))
        return compare_with(relation, type, "<>", value_integer(0));
    if (!type_is_moment(type))
        return NULL;
    const ValueKind kind = type->kind == TYPE_DATE      ? VALUE_DATE
                           : type->kind == TYPE_INSTANT ? VALUE_INSTANT
                                                        : VALUE_TIMESTAMP;
    return compare_with(relation, type, ">=", value_moment(kind, (Moment){.seconds = SECONDS_PER_DAY}));
}

char *delete_flag_condition(const Relation *relation, const DbColumn *column)
{
    g_autofree char *test = pattern_for(relation, &column->type);
    if (test == NULL)
        return NULL;
    g_autofree char *pattern = g_strconcat("($ IS NOT NULL AND (", test, "))", NULL);
    g_autofree char *name = sql_name(relation->dialect, column->name);
    return sql_fill(pattern, name);
}

bool delete_flag_apply(Relation *relation, const char *name, GError **error)
{
    const DbColumn *column = relation_need_column(relation, name, "deleted_column", error);
    if (column == NULL)
        return false;
    relation->delete_flag = column;
    relation->is_deleted = delete_flag_condition(relation, column);
    if (relation->is_deleted == NULL)
        return FAIL(error, ERROR_USAGE, "deleted_column: '%s' of %s is %s, which is neither a flag nor a time",
                    column->name, relation->label, column->type.name);
    return true;
}
