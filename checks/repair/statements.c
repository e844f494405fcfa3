#include "checks/repair/statements.h"

#include "checks/plan/sql_text_form.h"
#include "checks/repair/fit.h"
#include "checks/repair/nested_forms.h"
#include "checks/repair/time_forms.h"
#include "checks/repair/zero_values.h"
#include "checks/values/legacy_text.h"

static void append_exact(Sql *sql, const char *expression)
{
    g_autofree char *exact = sql_fill(sql->dialect->exact_text != NULL ? sql->dialect->exact_text : "$", expression);
    sql_append(sql, exact);
}

/* The text of an interval or a range depends on the settings of the session that runs the script. */
static char *as_session_writes(const Relation *target, const DbType *type, const char *literal)
{
    if (type->notation != NOTATION_INTERVAL && type->notation != NOTATION_RANGE)
        return g_strdup(literal);
    g_autofree char *typed = g_strdup_printf("CAST(%s AS %s)", literal, type->name);
    g_autofree char *text = relation_read_expression(target, type, typed);
    return sql_fill("($)", text);
}

/*
 * The text of a member such as an instant depends on the session that runs the script, so that session writes the text
 * of both. COALESCE gives the literal the column's type.
 */
static void append_nested_equality(Sql *sql, const Input *input, const Value *value)
{
    const DbType *type = &input->column->type;
    g_autoptr(Sql) literal = sql_new_literal(sql->dialect);
    sql_append_value(literal, type, value);
    g_autofree char *typed = g_strdup_printf("(COALESCE(%s, %s))", literal->text->str, input->expression);
    g_autofree char *stored = sql_fill(sql->dialect->exact_text, input->expression);
    g_autofree char *wanted = sql_fill(sql->dialect->exact_text, typed);
    g_string_append_printf(sql->text, "%s = %s", stored, wanted);
}

/* In PostgreSQL, a domain over an enum has no `=` until it is cast. MySQL's enums have labels in place of a name. */
static char *comparable_column(const Input *input)
{
    const DbType *type = &input->column->type;
    return type->is_enum && !g_str_has_suffix(type->name, ")")
               ? g_strdup_printf("CAST(%s AS %s)", input->expression, type->name)
               : g_strdup(input->expression);
}

/* `=` follows the collation, so text is also compared by code point. A type with no `=` is compared as text. */
static void append_equality(Sql *sql, const Relation *target, const Input *input, Value value)
{
    static const DbType text = {.kind = TYPE_TEXT, .name = "text", .length = UNBOUNDED};
    const DbType *type = &input->column->type;
    if (type_is_nested(type)) {
        append_nested_equality(sql, input, &value);
        return;
    }
    const bool by_bytes = type->notation == NOTATION_GEOMETRY;
    const bool by_text = !by_bytes && !type->dynamic && (type->kind == TYPE_JSON || type->kind == TYPE_OTHER);
    if (by_bytes)
        value.kind = VALUE_BYTES;
    while (type->padded && !type->dynamic && value.length > 0 && value.data[value.length - 1] == ' ')
        value.length--;
    g_autoptr(Sql) literal = sql_new_literal(sql->dialect);
    sql_append_value(literal, by_text ? &text : type, &value);
    g_autofree char *column = comparable_column(input);
    if (!by_text)
        g_string_append_printf(sql->text, "%s = %s", column, literal->text->str);
    if (type->charset != NULL && value.kind == VALUE_BYTES) {
        g_string_append_printf(sql->text, " AND HEX(%s) = HEX(%s)", input->expression, literal->text->str);
        return;
    }
    const bool is_text = type->kind == TYPE_TEXT || (type->dynamic && value.kind == VALUE_TEXT);
    if (!by_text && (!is_text || sql->dialect->exact_text == NULL))
        return;
    g_autofree char *read = relation_read_expression(target, type, input->expression);
    g_autofree char *enclosed = sql_fill("($)", read);
    sql_append(sql, by_text ? "" : " AND ");
    const char *unpadded = type->padded ? sql->dialect->unpadded : NULL;
    g_autofree char *stored = sql_fill(unpadded != NULL ? unpadded : "$", input->expression);
    append_exact(sql, by_text ? enclosed : stored);
    sql_append(sql, " = ");
    g_autofree char *wanted = as_session_writes(target, type, literal->text->str);
    append_exact(sql, wanted);
}

/* Text that is not valid has no escaped form. */
static bool can_compare(const Dialect *dialect, const DbType *type, const Value *value)
{
    if (dialect->can_compare == NULL || value->kind == VALUE_NULL)
        return true;
    size_t count = 0;
    g_autofree gunichar2 *units =
        value->kind == VALUE_TEXT ? sql_utf16_units(value->data, value->length, &count) : NULL;
    return (value->kind != VALUE_TEXT || units != NULL) && dialect->can_compare(type, value);
}

static bool can_store(const Dialect *dialect, const DbColumn *column, const Value *value)
{
    return dialect->can_store == NULL || value->kind == VALUE_NULL || dialect->can_store(column, value);
}

static char *append_where(const RepairWriter *writer, const Row *row, GString *out)
{
    const Plan *plan = writer->plan;
    g_autoptr(Sql) where = sql_new_literal(writer->target->dialect);
    for (size_t i = 0; i < plan->role_end[plan_has_key(plan) ? ROLE_KEY : ROLE_HASHED]; i++) {
        const Input *input = relation_input(writer->target, i);
        Value value = codec_decode(row->codecs[i], &row->values[i]);
        const bool has_own_bytes =
            input->column->type.charset != NULL && legacy_text_stored_bytes(&row->values[i], &value);
        if (plan_column(plan, i)->masked)
            return g_strdup_printf("%s is in mask_columns", plan_column(plan, i)->name);
        if (!has_own_bytes && value.kind == VALUE_BYTES && input->column->type.kind == TYPE_TEXT &&
            !input->column->type.dynamic)
            return g_strdup_printf("%s is not valid text", plan_column(plan, i)->name);
        if (!can_compare(where->dialect, &input->column->type, &value))
            return g_strdup_printf("the target cannot find a row by its %s %s", input->column->type.name,
                                   plan_column(plan, i)->name);
        sql_and(where);
        g_autofree char *is_null = text_form_is_sql_null(writer->target, input);
        if (value.kind == VALUE_NULL)
            sql_append(where, is_null);
        else
            append_equality(where, writer->target, input, value);
    }
    char *unsafe = script_scope_append(writer->scope, row, where);
    if (unsafe != NULL)
        return unsafe;
    if (writer->target->is_deleted != NULL)
        g_string_append_printf(where->text, " AND NOT %s", writer->target->is_deleted);
    g_string_append_printf(out, " WHERE %s;\n", where->text->str);
    return NULL;
}

char *repair_write_delete(const RepairWriter *writer, const Row *target, GString *out)
{
    g_string_append_printf(out, "DELETE FROM %s", writer->target->from);
    return append_where(writer, target, out);
}

static bool new_value(const RepairWriter *writer, const Row *source, size_t column, Value *value)
{
    if (zero_values_keep_date(writer, source, column, value))
        return true;
    TimeForms *forms = writer->time_forms->pdata[column];
    Codec *codec = writer->codecs->pdata[column];
    if (forms != NULL)
        return time_forms_fit(forms, source, column, codec, value);
    if (!fit_value(source, column, relation_input(writer->target, column)->column, codec, value))
        return false;
    if (writer->has_own_text[column])
        nested_forms_respell(codec, value);
    return true;
}

/* A flagged copy of the row may hold its key, and would make the insert fail. */
static char *write_delete_of_flagged(const RepairWriter *writer, const Row *source, GString *out)
{
    const Relation *target = writer->target;
    g_autoptr(Sql) where = sql_new_literal(target->dialect);
    for (size_t i = 0; i < writer->plan->role_end[ROLE_KEY]; i++) {
        const Input *input = relation_input(target, i);
        Value value;
        if (!new_value(writer, source, i, &value) || value.kind == VALUE_NULL)
            return NULL;
        sql_and(where);
        append_equality(where, target, input, value);
    }
    char *unsafe = script_scope_append(writer->scope, NULL, where);
    if (unsafe == NULL)
        g_string_append_printf(out, "DELETE FROM %s WHERE %s AND %s;\n", target->from, where->text->str,
                               target->is_deleted);
    return unsafe;
}

static char *append_new_value(const RepairWriter *writer, const Row *source, size_t column, Sql *sql)
{
    const Input *input = relation_input(writer->target, column);
    const char *name = plan_column(writer->plan, column)->name;
    Value value;
    if (plan_column(writer->plan, column)->masked)
        return g_strdup_printf("%s is in mask_columns", name);
    if (plan_leaves_alone(writer->plan, plan_column(writer->plan, column)->mapping))
        return g_strdup_printf("it needs a value for %s, which the sync changes", name);
    if (input->derived)
        return g_strdup_printf("%s is read through target_sql, so what to store is not known", name);
    if (!new_value(writer, source, column, &value) || !can_store(sql->dialect, input->column, &value))
        return g_strdup_printf("the target's %s%s cannot hold the source's %s", input->column->type.name,
                               input->column->nullable ? "" : " NOT NULL", name);
    sql_append_value(sql, &input->column->type, &value);
    return NULL;
}

char *repair_write_update(const RepairWriter *writer, const Row *source, const Row *target, const bool *differs,
                          GString *out)
{
    const Plan *plan = writer->plan;
    g_autoptr(Sql) changes = sql_new_literal(writer->target->dialect);
    bool any = false;
    for (size_t i = plan->role_end[ROLE_KEY]; i < plan->role_end[ROLE_MEASURED]; i++) {
        const Input *input = relation_input(writer->target, i);
        if (input->column->generated || !(differs[i] || input->column->self_updating))
            continue;
        any = any || differs[i];
        g_string_append_printf(changes->text, "%s%s = ", changes->text->len > 0 ? ", " : "", input->expression);
        char *unsafe = append_new_value(writer, source, i, changes);
        if (unsafe != NULL)
            return unsafe;
    }
    if (!any)
        return g_strdup("it differs only in columns that the target computes");
    g_autoptr(GString) statement = g_string_new(NULL);
    g_string_printf(statement, "UPDATE %s SET %s", writer->target->from, changes->text->str);
    char *unsafe = append_where(writer, target, statement);
    zero_values_append_statement(writer, source, statement->str, out);
    return unsafe;
}

static bool is_written(const RepairWriter *writer, const DbColumn *column)
{
    for (size_t i = 0; i < writer->plan->role_end[ROLE_DETAIL]; i++)
        if (plan_column(writer->plan, i)->mapping->stored[TARGET] == column)
            return true;
    return false;
}

static void append_own_value(const DbColumn *column, const Value *value, Sql *names, Sql *values)
{
    sql_append(names, ", ");
    sql_append_name(names, column->name);
    sql_append(values, ", ");
    sql_append_value(values, &column->type, value);
}

static bool mentions(const char *text, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *word = g_strconcat("(?<!\\w)", escaped, "(?!\\w)", NULL);
    return g_regex_match_simple(word, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* A column that only the target has gets the partition's value, or else its default if that will do. */
static char *append_own_column(const RepairWriter *writer, const DbColumn *column, Sql *names, Sql *values)
{
    const Relation *target = writer->target;
    if (column == target->delete_flag && type_is_number(&column->type)) {
        const Value live = value_integer(0);
        append_own_value(column, &live, names, values);
        return NULL;
    }
    bool decides_filter = false;
    for (guint i = 0; i < target->bounds->len; i++) {
        const Bound *bound = &g_array_index(target->bounds, Bound, i);
        decides_filter = decides_filter || bound->column == column;
        if (bound->column != column || !bound->names_partition)
            continue;
        append_own_value(column, &bound->value, names, values);
        return NULL;
    }
    if (decides_filter || (target->where != NULL && mentions(target->where, column->name)) ||
        (!column->nullable && column->default_sql == NULL && !column->identity))
        return g_strdup_printf("the target's own column %s needs a value", column->name);
    return NULL;
}

char *repair_write_insert(const RepairWriter *writer, const Row *source, GString *out)
{
    const Relation *target = writer->target;
    g_autoptr(Sql) names = sql_new_literal(target->dialect);
    g_autoptr(Sql) values = sql_new_literal(target->dialect);
    bool sets_identity = false;
    char *unsafe = NULL;
    for (size_t i = 0; i < writer->plan->role_end[ROLE_DETAIL] && unsafe == NULL; i++) {
        const Input *input = relation_input(target, i);
        if (input->column->generated)
            continue;
        sets_identity = sets_identity || input->column->identity;
        g_string_append_printf(names->text, ", %s", input->expression);
        sql_append(values, ", ");
        unsafe = append_new_value(writer, source, i, values);
    }
    for (guint i = 0; i < target->table->columns->len && unsafe == NULL; i++) {
        const DbColumn *column = target->table->columns->pdata[i];
        if (!column->generated && !is_written(writer, column))
            unsafe = append_own_column(writer, column, names, values);
    }
    if (unsafe != NULL || names->text->len == 0)
        return unsafe != NULL ? unsafe : g_strdup("the target computes all its columns");
    if (target->is_deleted != NULL && plan_has_key(writer->plan))
        unsafe = write_delete_of_flagged(writer, source, out);
    if (unsafe != NULL)
        return unsafe;
    const char *identity_insert = sets_identity ? target->dialect->identity_insert : NULL;
    g_autofree char *switching = identity_insert != NULL ? sql_fill(identity_insert, target->from) : NULL;
    if (switching != NULL)
        g_string_append_printf(out, "%s ON;\n", switching);
    const char *overriding = sets_identity ? target->dialect->overriding_identity : NULL;
    g_autofree char *statement =
        g_strdup_printf("INSERT INTO %s (%s) %s%sVALUES (%s);\n", target->from, names->text->str + 2,
                        overriding != NULL ? overriding : "", overriding != NULL ? " " : "", values->text->str + 2);
    zero_values_append_statement(writer, source, statement, out);
    if (switching != NULL)
        g_string_append_printf(out, "%s OFF;\n", switching);
    return NULL;
}
