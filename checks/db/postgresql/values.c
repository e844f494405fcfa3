#include "checks/db/postgresql/values.h"

#include "checks/db/postgresql/nested_input.h"
#include "checks/db/postgresql/nested_select.h"
#include "checks/db/postgresql/number_text.h"
#include "checks/db/sql.h"

#include <inttypes.h>
#include <string.h>

static bool is_bit(const DbType *type)
{
    return type->kind == TYPE_DECIMAL && g_str_has_prefix(type->name, "bit");
}

char *postgresql_read_expression(const DbType *type, const char *expression)
{
    const char *pattern = "$";
    if (type_is_nested(type))
        pattern = postgresql_nested_select(type, false);
    else if (type->kind == TYPE_JSON)
        pattern = "$::text";
    else if (type->kind == TYPE_OTHER)
        pattern = "CASE WHEN num_nulls($) = 0 THEN concat($) END"; /* the type's own output, which a cast may not be */
    else if (is_bit(type))
        pattern = "(($::bigint + 18446744073709551616) % 18446744073709551616)";
    else if (strcmp(type->name, "money") == 0)
        pattern = "$::numeric";
    return sql_fill(pattern, expression);
}

static bool is_geometric(const DbType *type)
{
    static const char *const names[] = {"point", "line", "lseg", "box", "path", "polygon", "circle", NULL};
    if (type->kind == TYPE_ARRAY)
        return is_geometric(&((const DbColumn *)type->members->pdata[0])->type);
    return type->kind == TYPE_OTHER && g_strv_contains(names, type->name);
}

/* Geometric values are compared by their text, so their coordinates must be printed as a newer server prints them. */
char *postgresql_read_with_long_floats(const DbType *type, const char *expression)
{
    g_autofree char *text = postgresql_read_expression(type, expression);
    return is_geometric(type) ? postgresql_floats_within(TYPE_FLOAT64, text) : g_steal_pointer(&text);
}

/* The E form means the same under any standard_conforming_strings. */
static void append_string(GString *out, const char *data, size_t length)
{
    if (sql_is_plain_text(data, length) && memchr(data, '\\', length) == NULL) {
        sql_append_standard_string(out, data, length);
        return;
    }
    g_string_append(out, "E'");
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_isprint(data[i]) && data[i] != '\\' && data[i] != '\'')
            g_string_append_c(out, data[i]);
        else
            g_string_append_printf(out, "\\x%02x", (uint8_t)data[i]);
    }
    g_string_append_c(out, '\'');
}

/* ISO 8601 has a year 0 and years below it, where PostgreSQL has BC. */
static void convert_year_to_bc(GString *text)
{
    char *rest = NULL;
    const int64_t year = g_ascii_strtoll(text->str, &rest, 10);
    if (rest == text->str || year > 0)
        return;
    g_autofree char *converted = g_strdup_printf("%04" PRId64 "%s BC", 1 - year, rest);
    g_string_assign(text, converted);
}

GString *postgresql_input_text(const DbType *type, const Value *value)
{
    GString *text = g_string_new(value->kind == VALUE_BYTES && type->kind == TYPE_BINARY ? "\\x" : "");
    value_append(text, value);
    if (value->kind == VALUE_DATE || value->kind == VALUE_TIMESTAMP || value->kind == VALUE_INSTANT)
        convert_year_to_bc(text);
    if (is_bit(type)) {
        const uint64_t bits = g_ascii_strtoull(text->str, NULL, 10);
        g_string_truncate(text, 0);
        for (int64_t place = type->length - 1; place >= 0; place--)
            g_string_append_c(text, bits >> place & 1 ? '1' : '0');
    }
    return text;
}

/* The value is JSON, or else the type's own text. An array gets no cast, which would cut short a long element. */
static void append_nested(GString *out, const DbType *type, const GString *json)
{
    g_autoptr(GString) input = postgresql_nested_input(type, json->str, json->len);
    const GString *text = input != NULL ? input : json;
    append_string(out, text->str, text->len);
    if (type->kind == TYPE_STRUCT)
        g_string_append_printf(out, "::%s", type->name);
}

void postgresql_append_literal(GString *out, const DbType *type, const Value *value)
{
    g_autoptr(GString) text = postgresql_input_text(type, value);
    const bool takes_bare_number =
        type->kind == TYPE_INTEGER || (type->kind == TYPE_DECIMAL && g_str_has_prefix(type->name, "numeric"));
    if (takes_bare_number && sql_is_plain_number(type, value)) {
        g_string_append(out, text->str);
    } else if (type_is_nested(type)) {
        append_nested(out, type, text);
    } else {
        append_string(out, text->str, text->len);
    }
}
