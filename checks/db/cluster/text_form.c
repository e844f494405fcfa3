/*
 * A nested value is written as a JSON array of its members' text forms, recursively. A map's entries are sorted first,
 * since their order has no meaning.
 */
#include "checks/db/cluster/text_form.h"

#include "checks/db/cluster/type_name.h"
#include "checks/db/real.h"

#include <math.h>

/* Trino refuses a call with more than 127 arguments. */
enum { MAX_ARGUMENTS = 100 };

static char *member_text_form(const NestedSyntax *syntax, const DbType *type, const char *expression, int depth);

/* A struct's fields, or the key and value of a map's entry. */
static char *fields_text_form(const NestedSyntax *syntax, const DbType *type, const char *expression, int depth)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < type->members->len; i++) {
        const DbColumn *member = type_member(type, i);
        g_autofree char *field =
            syntax->field(expression, type->kind == TYPE_MAP ? syntax->map_entry[i] : member->name, i);
        g_autofree char *text = member_text_form(syntax, &member->type, field, depth + 1);
        if (!text)
            return NULL;
        g_string_append_printf(list, "%s%s", i ? ", " : "", text);
    }
    g_autofree char *array = sql_fill(syntax->array, list->str);
    return sql_fill(syntax->json, array);
}

static char *elements_text_form(const NestedSyntax *syntax, const DbType *type, const char *expression, int depth)
{
    g_autofree char *each = g_strdup_printf("e%d", depth);
    g_autofree char *text = type->kind == TYPE_MAP
                                ? fields_text_form(syntax, type, each, depth)
                                : member_text_form(syntax, &type_member(type, 0)->type, each, depth + 1);
    if (!text)
        return NULL;
    g_autofree char *texts =
        type->kind == TYPE_MAP
            ? g_strdup_printf("array_sort(transform(map_entries(%s), %s -> %s))", expression, each, text)
            : g_strdup_printf("transform(%s, %s -> %s)", expression, each, text);
    return sql_fill(syntax->json, texts);
}

static char *member_text_form(const NestedSyntax *syntax, const DbType *type, const char *expression, int depth)
{
    if (!type_is_nested(type))
        return syntax->scalar_text_form(type, expression, TEXT_FORM_NATIVE);
    g_autofree char *text =
        (type->kind == TYPE_STRUCT ? fields_text_form : elements_text_form)(syntax, type, expression, depth);
    return text ? g_strdup_printf("CASE WHEN %s IS NOT NULL THEN %s END", expression, text) : NULL;
}

char *nested_text_form(const NestedSyntax *syntax, const DbType *type, const char *expression)
{
    return member_text_form(syntax, type, expression, 0);
}

/*
 * Before version 19, Java prints needless digits for some very large and very small floats. So only floats of moderate
 * size get the common form. The others get a suffix, so that they match only the same float of that width.
 */
char *float_text_form(const DbType *type, const char *expression, const char *java_pattern, const char *decimal_pattern)
{
    bool narrow = type->kind == TYPE_FLOAT32;
    g_autofree char *text = sql_fill(java_pattern, expression);
    g_autofree char *decimal = g_strdup_printf("CAST(%s AS decimal(38,%d))", text, FLOAT_PLACES);
    g_autofree char *plain = sql_fill(decimal_pattern, decimal);
    return g_strdup_printf("CASE WHEN abs(%s) >= 1e-6 AND abs(%s) < %s THEN %s WHEN %s = 0 THEN '0' "
                           "WHEN %s IS NOT NULL THEN concat(%s, '%s') END",
                           expression, expression, narrow ? "1e7" : "1e15", plain, expression, expression, text,
                           narrow ? "f32" : "f64");
}

void append_java_scientific(GString *out, double real, bool single)
{
    const ScientificDecimal decimal = scientific_decimal(shortest_decimal(real, single));
    g_string_append_printf(out, "%s%sE%d", decimal.mantissa, strchr(decimal.mantissa, '.') != NULL ? "" : ".0",
                           decimal.exponent);
}

/* As Double.toString() and Float.toString(). */
static void append_java_text(GString *out, double real, bool single)
{
    if (!isfinite(real)) {
        g_string_append(out, non_finite_name(real));
    } else if (real == 0 || (fabs(real) >= 1e-3 && fabs(real) < 1e7)) {
        append_shortest_decimal(out, real, single);
        g_string_append(out, real == trunc(real) ? ".0" : "");
    } else {
        append_java_scientific(out, real, single);
    }
}

void append_java_float(GString *out, double real, bool single, SqlTextForm form)
{
    if (form == TEXT_FORM_NATIVE) {
        append_java_text(out, real, single);
    } else if (real == 0 || (fabs(real) >= 1e-6 && fabs(real) < (single ? 1e7 : 1e15))) {
        append_shortest_decimal(out, real, single);
    } else {
        append_java_text(out, real, single);
        g_string_append(out, single ? "f32" : "f64");
    }
}

char *concat_in_groups(const GPtrArray *texts)
{
    if (texts->len <= 1)
        return g_strdup(texts->len ? g_ptr_array_index(texts, 0) : "''");
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
    for (guint first = 0; first < texts->len; first += MAX_ARGUMENTS) {
        guint end = MIN(first + MAX_ARGUMENTS, texts->len);
        GString *group = g_string_new(end - first == 1 ? "(" : "concat(");
        for (guint i = first; i < end; i++)
            g_string_append_printf(group, "%s%s", (const char *)g_ptr_array_index(texts, i), i + 1 < end ? ", " : ")");
        g_ptr_array_add(groups, g_string_free(group, FALSE));
    }
    return concat_in_groups(groups);
}
