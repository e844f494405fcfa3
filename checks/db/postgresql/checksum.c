#include "checks/db/postgresql/checksum.h"

#include "checks/db/postgresql/features.h"
#include "checks/db/postgresql/number_text.h"
#include "checks/db/postgresql/values.h"
#include "checks/db/real.h"

#include <math.h>

/*
 * PostgreSQL's text for a large float is not always the shortest. Such values get a control character as a prefix, so
 * that they cannot match another value's text. A time's own text is lossless, also for BC and the infinities.
 */
static const char *text_form_pattern(const DbType *type, SqlTextForm form)
{
    switch (form) {
    case TEXT_FORM_NUMBER:
        return type->kind == TYPE_BOOLEAN   ? "$::int::text"
               : type->kind == TYPE_INTEGER ? "$::text"
               : type->kind == TYPE_DECIMAL ? "trim_scale($)::text"
               : type->kind == TYPE_FLOAT32
                   ? "CASE WHEN abs($) < 1e7 THEN $::text::numeric::text ELSE chr(1) || $::text END"
                   : "CASE WHEN abs($) < 1e15 THEN $::text::numeric::text ELSE chr(2) || $::text END";
    case TEXT_FORM_HEX:
        return "encode($, 'hex')";
    case TEXT_FORM_TIMESTAMP:
        return type->kind == TYPE_INSTANT ? "($ AT TIME ZONE 'UTC')::text"
               : type->kind == TYPE_DATE  ? "($::text || ' 00:00:00')"
                                          : "$::text";
    default:
        return "$::text";
    }
}

static char *text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    g_autofree char *value = postgresql_read_expression(type, expression);
    g_autofree char *operand = g_strconcat("(", value, ")", NULL);
    return sql_fill(text_form_pattern(type, form), operand);
}

static char *text_form_without_trim_scale(const DbType *type, const char *expression, SqlTextForm form)
{
    if (form != TEXT_FORM_NUMBER || type->kind != TYPE_DECIMAL)
        return text_form(type, expression, form);
    g_autofree char *value = postgresql_read_expression(type, expression);
    return sql_fill(POSTGRESQL_TRIMMED_NUMERIC, value);
}

/* The upper bounds and the prefixes are those of text_form_pattern(). */
static char *long_float_text_form(TypeKind kind, const char *expression, SqlTextForm form)
{
    g_autofree char *operand = g_strconcat("(", expression, ")", NULL);
    g_autofree char *text = postgresql_float_text(kind, operand);
    if (form != TEXT_FORM_NUMBER)
        return g_steal_pointer(&text);
    const bool narrow = kind == TYPE_FLOAT32;
    g_autofree char *decimal = postgresql_float_decimal(kind, operand);
    return g_strdup_printf("CASE WHEN %s = 0 THEN '0' WHEN abs(%s) >= '1e-6' AND abs(%s) < %s THEN %s "
                           "ELSE chr(%d) || %s END",
                           operand, operand, operand, narrow ? "1e7" : "1e15", decimal, narrow ? 1 : 2, text);
}

static char *text_form_with_long_floats(const DbType *type, const char *expression, SqlTextForm form)
{
    if (type_is_float(type))
        return long_float_text_form(type->kind, expression, form);
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_OTHER)
        return text_form_without_trim_scale(type, expression, form);
    g_autofree char *text = postgresql_read_with_long_floats(type, expression);
    const DbColumn *element = type->kind == TYPE_ARRAY ? type->members->pdata[0] : NULL;
    if (element != NULL && type_is_float(&element->type))
        return postgresql_floats_within(element->type.kind, text);
    return g_strconcat("(", text, ")", NULL);
}

/* How a server writes floats. */
typedef struct {
    DecimalSearch search;
    double smallest_plain; /* in TEXT_FORM_NUMBER */
} FloatStyle;

static void append_float_in(const FloatStyle *style, GString *out, double real, bool single, SqlTextForm form)
{
    const bool native = form == TEXT_FORM_NATIVE;
    const double smallest = native ? 1e-4 : style->smallest_plain;
    const double limit = !single ? 1e15 : native ? 1e6 : 1e7;
    if (real == 0 || (fabs(real) >= (single ? (float)smallest : smallest) && fabs(real) < limit)) {
        append_shortest_decimal(out, real, single);
        return;
    }
    if (!native)
        g_string_append_c(out, single ? 1 : 2);
    if (!isfinite(real)) {
        g_string_append(out, non_finite_name(real));
        return;
    }
    const ScientificDecimal decimal = scientific_decimal(search_decimal(real, single, style->search));
    g_string_append_printf(out, "%se%+03d", decimal.mantissa, decimal.exponent);
}

static void append_float(GString *out, double real, bool single, SqlTextForm form)
{
    append_float_in(&(FloatStyle){.search = SEARCH_WITHOUT_TIES}, out, real, single, form);
}

static void append_long_float(GString *out, double real, bool single, SqlTextForm form)
{
    append_float_in(&(FloatStyle){.search = SEARCH_BY_ROUNDING, .smallest_plain = 1e-6}, out, real, single, form);
}

static char *concat(const GPtrArray *texts)
{
    GString *joined = g_string_new("(");
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(joined, "%s%s", i > 0 ? " || " : "", (const char *)texts->pdata[i]);
    return g_string_free(g_string_append_c(joined, ')'), FALSE);
}

static char *shift(const char *expression, int32_t seconds)
{
    return g_strdup_printf("(%s + interval '%d seconds')", expression, seconds);
}

/* The planner expects as many buckets as there are keys, and would sort the whole table on disk. This hides the key. */
#define PLANNER_FENCE " OFFSET 0"

/* The cast keeps the first 60 bits. A server that lacks sha256() is found out when the hash is chosen. */
#define MD5_SQL "('x' || md5($))::bit(60)::bigint"
#define SHA256_SQL "('x' || encode(sha256(convert_to($, 'UTF8')), 'hex'))::bit(60)::bigint"
#define CHECKSUMS(form, float_form)                                                                                    \
    {                                                                                                                  \
        .text_form = (form), .concat = concat, .summand = postgresql_read_expression, .shift = shift,                  \
        .append_float = (float_form), .literal = "'$'", .colon = "':'", .length = "octet_length($)::text",             \
        .trim = "rtrim($, ' ')", .trim_zeros = "rtrim(rtrim($, '0'), '.')", .wide = "$", .reads_native_form = true,    \
        .planner_fence = PLANNER_FENCE, .regex_search = "($) COLLATE \"C\" ~ #", .has_nan_decimals = true, .hash = {   \
            [HASH_MD5] = MD5_SQL,                                                                                      \
            [HASH_SHA256] = SHA256_SQL                                                                                 \
        }                                                                                                              \
    }

const ChecksumSql postgresql_checksums = CHECKSUMS(text_form, append_float);

const ChecksumSql *postgresql_checksums_without(uint32_t lacks)
{
    static const ChecksumSql without_trim_scale = CHECKSUMS(text_form_without_trim_scale, append_float);
    static const ChecksumSql with_long_floats = CHECKSUMS(text_form_with_long_floats, append_long_float);
    if (lacks & POSTGRESQL_SHORTEST_FLOATS)
        return &with_long_floats;
    return lacks & POSTGRESQL_TRIM_SCALE ? &without_trim_scale : &postgresql_checksums;
}
