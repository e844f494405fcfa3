#include "checks/db/hive/checksum.h"

#include "checks/db/cluster/text_form.h"
#include "checks/db/hive/dialect.h"
#include "checks/db/hive/nested.h"

#define AS_TEXT "CAST($ AS string)"

/* With more places than this, Spark's cast of a small decimal to a string gives scientific notation. */
enum { MAX_PLAIN_PLACES = 6 };

static char *fixed_pattern(int32_t places)
{
    if (places <= MAX_PLAIN_PLACES)
        return g_strdup(AS_TEXT);
    return g_strdup_printf("replace(format_number($, %d), ',', '')", places);
}

#define WITHOUT_TRAILING_ZEROS "regexp_extract($, '^(-?[0-9]+([.][0-9]*[1-9])?(E.*)?)', 1)"

static char *trimmed_pattern(int32_t places)
{
    g_autofree char *fixed = fixed_pattern(places);
    return sql_fill(WITHOUT_TRAILING_ZEROS, fixed);
}

static char *number_text_form(const DbType *type, const char *expression)
{
    if (type->kind == TYPE_BOOLEAN)
        return sql_fill("CAST(CAST($ AS int) AS string)", expression);
    if (type->kind == TYPE_INTEGER)
        return sql_fill(AS_TEXT, expression);
    g_autofree char *pattern = trimmed_pattern(type_is_float(type) ? FLOAT_PLACES : type->scale);
    if (type_is_float(type))
        return float_text_form(type, expression, AS_TEXT, pattern);
    return type->kind == TYPE_DECIMAL && type->scale != UNBOUNDED ? sql_fill(pattern, expression) : NULL;
}

/* The cast is lossless, and drops the zeros at the end of a fraction. */
static char *timestamp_text_form(const DbType *type, const char *expression)
{
    return sql_fill(type->kind == TYPE_DATE ? "concat(" AS_TEXT ", ' 00:00:00')" : AS_TEXT, expression);
}

static char *scalar_text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    if (type->kind == TYPE_BINARY)
        return form == TEXT_FORM_HEX || form == TEXT_FORM_NATIVE ? sql_fill("lower(hex($))", expression) : NULL;
    g_autofree char *fixed = fixed_pattern(type->scale);
    switch (form) {
    case TEXT_FORM_TEXT:
        return type->kind == TYPE_TEXT || type->kind == TYPE_JSON ? scalar_text_form(type, expression, TEXT_FORM_NATIVE)
                                                                  : NULL;
    case TEXT_FORM_NUMBER:
        return number_text_form(type, expression);
    case TEXT_FORM_FIXED:
        return type->kind == TYPE_DECIMAL || type->kind == TYPE_INTEGER ? sql_fill(fixed, expression) : NULL;
    case TEXT_FORM_DATE:
        return type->kind == TYPE_DATE ? sql_fill(AS_TEXT, expression) : NULL;
    case TEXT_FORM_TIMESTAMP:
        return type_is_moment(type) ? timestamp_text_form(type, expression) : NULL;
    case TEXT_FORM_NATIVE:
        if (type->kind == TYPE_OTHER || type_is_nested(type))
            return NULL;
        return sql_fill(type->kind == TYPE_JSON ? "to_json($)" : AS_TEXT, expression);
    default:
        return NULL;
    }
}

static char *field(const char *expression, const char *name, G_GNUC_UNUSED guint position)
{
    g_autofree char *quoted = sql_name(&dialect_spark, name);
    return g_strdup_printf("(%s).%s", expression, quoted);
}

static char *spark_text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    static const NestedSyntax syntax = {.scalar_text_form = scalar_text_form,
                                        .field = field,
                                        .map_entry = {"key", "value"},
                                        .array = "array($)",
                                        .json = "to_json($)"};
    if (type_is_nested(type) && form == TEXT_FORM_NATIVE)
        return nested_text_form(&syntax, type, expression);
    return scalar_text_form(type, expression, form);
}

/*
 * A decimal's text, which never has an exponent. Version 3 drops the zeros at the end of a fraction, and then the
 * point. Its CAST to a string would go through decimal(38,18), and so round, or give NULL.
 */
#define HIVE_DECIMAL_TEXT "concat($)"

static char *hive_decimal_text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    g_autofree char *text = sql_fill(HIVE_DECIMAL_TEXT, expression);
    if (form == TEXT_FORM_NUMBER || type->scale == 0)
        return sql_fill(WITHOUT_TRAILING_ZEROS, text);
    g_autofree char *pattern = g_strdup_printf(
        "rpad(if(instr($, '.') > 0, $, concat($, '.')), instr(concat($, '.'), '.') + %d, '0')", type->scale);
    return sql_fill(pattern, text);
}

static char *hive_text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    if (type->kind == TYPE_DECIMAL && type->scale != UNBOUNDED && (form == TEXT_FORM_NUMBER || form == TEXT_FORM_FIXED))
        return hive_decimal_text_form(type, expression, form);
    if (type_is_float(type) && form == TEXT_FORM_NUMBER) {
        g_autofree char *plain = sql_fill(WITHOUT_TRAILING_ZEROS, HIVE_DECIMAL_TEXT);
        return float_text_form(type, expression, AS_TEXT, plain);
    }
    if (type->kind == TYPE_INSTANT && (form == TEXT_FORM_TIMESTAMP || form == TEXT_FORM_NATIVE))
        return sql_fill("concat(" HIVE_INSTANT_SECONDS ", regexp_extract(" AS_TEXT ", '([.][0-9]*[1-9])', 1))",
                        expression);
    return scalar_text_form(type, expression, form);
}

/* Exact in Spark only because the session's zone is UTC. */
static char *shift(const char *expression, int32_t seconds)
{
    return g_strdup_printf("(%s + INTERVAL '%d' SECOND)", expression, seconds);
}

#define FIRST_60_BITS(hex) "CAST(conv(substr(" hex ", 1, 15), 16, 10) AS bigint)"

#define SHARED_MEMBERS                                                                                                 \
    .concat = concat_in_groups, .shift = shift, .append_float = append_java_float, .literal = "'$'", .colon = "':'",   \
    .trim = "rtrim($)", .trim_zeros = "regexp_extract($, '(?s)^(.*[.].*[^0]|[^.]*)', 1)", .wide = WIDEN_TO_DECIMAL,    \
    .regex_search = "($) RLIKE #",                                                                                     \
    .hash = {[HASH_MD5] = FIRST_60_BITS("md5($)"),                                                                     \
             [HASH_SHA256] = FIRST_60_BITS("sha2($, 256)"),                                                            \
             [HASH_CRC32] = "crc32($)"}

const ChecksumSql spark_checksums = {
    .text_form = spark_text_form, .length = "CAST(octet_length($) AS string)", SHARED_MEMBERS};

/* Hive sums in ten more digits, but in no more than 38. Past those it rounds, or leaves a task's part out. */
const ChecksumSql hive_checksums = {
    .text_form = hive_text_form,
    .length = "CAST(length(CAST($ AS binary)) AS string)", /* octet_length() came only in 2.2 */
    .max_summed_digits = 28,
    SHARED_MEMBERS};
