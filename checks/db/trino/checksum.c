#include "checks/db/trino/checksum.h"

#include "checks/db/cluster/text_form.h"

#include <math.h>
#include <string.h>

#define AS_TEXT "CAST($ AS varchar)"
#define TRIM_ZEROS(text) "rtrim(rtrim(" text ", '0'), '.')"
#define LESS_TRAILING_ZEROS TRIM_ZEROS(AS_TEXT)

enum { COMMON_PLACES = 6, SQL_PER_METHOD = 4000 };

/* The cast of a real keeps only seven digits. */
static const char *java_pattern(const DbType *type)
{
    return type->kind == TYPE_FLOAT32 ? "CASE WHEN $ IS NOT NULL THEN format('%s', $) END" : AS_TEXT;
}

static char *number_text_form(const DbType *type, const char *expression)
{
    if (type_is_float(type))
        return float_text_form(type, expression, java_pattern(type), LESS_TRAILING_ZEROS);
    if (type->kind == TYPE_BOOLEAN)
        return sql_fill("CAST(CAST($ AS integer) AS varchar)", expression);
    if (type->kind == TYPE_DECIMAL && type->scale > 0)
        return sql_fill(LESS_TRAILING_ZEROS, expression);
    return type->kind == TYPE_INTEGER || type->kind == TYPE_DECIMAL ? sql_fill(AS_TEXT, expression) : NULL;
}

/* With at least six places there is always a point, which ends the trimming. */
static char *time_text_form(const char *expression, const char *type_name, int32_t places)
{
    return g_strdup_printf(TRIM_ZEROS("CAST(CAST(%s AS %s(%d)) AS varchar)"), expression, type_name,
                           MAX(places, COMMON_PLACES));
}

static char *timestamp_text_form(const DbType *type, const char *expression)
{
    g_autofree char *wall = sql_fill(type->kind == TYPE_INSTANT ? "at_timezone($, 'UTC')" : "$", expression);
    return time_text_form(wall, "timestamp", type->scale);
}

static char *native_text_form(const DbType *type, const char *expression)
{
    if (type_is_float(type))
        return sql_fill(java_pattern(type), expression);
    switch (type->kind) {
    case TYPE_BINARY:
        return sql_fill("to_hex($)", expression);
    case TYPE_JSON:
        return sql_fill("json_format($)", expression);
    case TYPE_INSTANT:
        return timestamp_text_form(type, expression);
    case TYPE_OTHER:
        return NULL;
    default:
        return sql_fill(AS_TEXT, expression);
    }
}

static char *scalar_text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    switch (form) {
    case TEXT_FORM_TEXT:
        return type->kind == TYPE_TEXT || type->kind == TYPE_JSON ? native_text_form(type, expression) : NULL;
    case TEXT_FORM_NUMBER:
        return number_text_form(type, expression);
    case TEXT_FORM_FIXED:
        return type->kind == TYPE_DECIMAL || type->kind == TYPE_INTEGER ? sql_fill(AS_TEXT, expression) : NULL;
    case TEXT_FORM_HEX:
        return type->kind == TYPE_BINARY ? sql_fill("lower(to_hex($))", expression) : NULL;
    case TEXT_FORM_DATE:
        return type->kind == TYPE_DATE ? sql_fill(AS_TEXT, expression) : NULL;
    case TEXT_FORM_TIME:
        return type->kind == TYPE_TIME ? time_text_form(expression, "time", type->scale) : NULL;
    case TEXT_FORM_TIMESTAMP:
        return type_is_moment(type) ? timestamp_text_form(type, expression) : NULL;
    case TEXT_FORM_UUID:
        return type->kind == TYPE_UUID ? sql_fill(AS_TEXT, expression) : NULL;
    default:
        return native_text_form(type, expression);
    }
}

static char *field(const char *expression, G_GNUC_UNUSED const char *name, guint position)
{
    return g_strdup_printf("(%s)[%u]", expression, position + 1);
}

static char *text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    static const NestedSyntax syntax = {.scalar_text_form = scalar_text_form,
                                        .field = field,
                                        .array = "ARRAY[$]",
                                        .json = "json_format(CAST($ AS json))"};
    if (type_is_nested(type))
        return form == TEXT_FORM_NATIVE ? nested_text_form(&syntax, type, expression) : NULL;
    return scalar_text_form(type, expression, form);
}

/*
 * Trino compiles an expression into one Java method, of at most 64 KB. A lambda gets a method of its own, so a long
 * concatenation is split into lambdas.
 */
static char *concat(const GPtrArray *texts)
{
    g_autoptr(GPtrArray) lambdas = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    size_t length = 0;
    for (guint i = 0; i < texts->len; i++) {
        if (length > SQL_PER_METHOD) {
            g_autofree char *part = concat_in_groups(rest);
            g_ptr_array_add(lambdas, sql_fill("transform(ARRAY[0], odsrecon_unused -> $)[1]", part));
            g_ptr_array_set_size(rest, 0);
            length = 0;
        }
        g_ptr_array_add(rest, texts->pdata[i]);
        length += strlen(texts->pdata[i]);
    }
    g_ptr_array_add(lambdas, concat_in_groups(rest));
    return concat_in_groups(lambdas);
}

/* The cast of a double always has an exponent. */
static void append_float(GString *out, double real, bool single, SqlTextForm form)
{
    if (form != TEXT_FORM_NATIVE || single || !isfinite(real))
        append_java_float(out, real, single, form);
    else if (real == 0)
        g_string_append(out, "0E0");
    else
        append_java_scientific(out, real, single);
}

static char *shift(const char *expression, int32_t seconds)
{
    return g_strdup_printf("date_add('second', %d, %s)", seconds, expression);
}

#define FIRST_60_BITS(digest) "bitwise_right_shift(from_big_endian_64(substr(" digest ", 1, 8)), 4)"

const ChecksumSql trino_checksums = {
    .text_form = text_form,
    .concat = concat,
    .shift = shift,
    .append_float = append_float,
    .literal = "'$'",
    .colon = "':'",
    .length = "CAST(length(to_utf8($)) AS varchar)",
    .trim = "rtrim($, ' ')",
    .trim_zeros = TRIM_ZEROS("$"),
    .wide = WIDEN_TO_DECIMAL,
    .regex_search = "regexp_like($, #)",
    .hash = {[HASH_MD5] = FIRST_60_BITS("md5(to_utf8($))"),
             [HASH_SHA256] = FIRST_60_BITS("sha256(to_utf8($))"),
             [HASH_CRC32] = "crc32(to_utf8($))"},
};
