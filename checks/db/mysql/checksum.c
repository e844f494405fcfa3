/* Numbers, times and separators are binary strings: as characters, each would be converted to utf8mb4 first. */
#include "checks/db/mysql/checksum.h"

#include "checks/db/mysql/catalog.h"
#include "checks/db/real.h"

#include <float.h>
#include <math.h>

#define AS_TEXT(value) "CAST(" value " AS BINARY)"
#define TRIM_ZEROS(text) "TRIM(TRAILING _binary'.' FROM TRIM(TRAILING _binary'0' FROM " text "))"

/*
 * MySQL 8 fits a DOUBLE's text into 22 characters, by rounding if need be, but not in JSON. From 1e-3 to 1e15 that is
 * room enough.
 */
#define JSON_TEXT(value) "SUBSTRING_INDEX(SUBSTRING(CAST(JSON_ARRAY(" value ") AS BINARY), 2), _binary']', 1)"
#define IS_MODERATE(value) value " = 0 OR ABS(" value ") BETWEEN 1e-3 AND 1e15"
#define DOUBLE_TEXT(value) "IF(" IS_MODERATE(value) ", " AS_TEXT(value) ", " JSON_TEXT(value) ")"
#define WIDENED "($ + 0e0)"

/* Adding 0 makes a number of a BIT or a YEAR, and drops the padding of ZEROFILL, which is always unsigned. */
static const char *exact_number_pattern(const DbType *type)
{
    return type->is_unsigned || g_str_has_prefix(type->name, "year") ? AS_TEXT("$ + 0") : "$";
}

/*
 * A FLOAT prints with six digits. If those do not read back as the same value, its full text gets a control character
 * as a prefix, so that it cannot match another value's text.
 */
#define SIX_DIGIT_TEXT DOUBLE_TEXT("(CAST(CAST($ AS FLOAT) AS CHAR) + 0e0)")
#define WIDENED_TEXT "CONCAT(_binary X'03', " DOUBLE_TEXT(WIDENED) ")"
static const char *number_pattern(const DbType *type)
{
    if (type->kind == TYPE_FLOAT32)
        return "IF(CAST(CAST($ AS CHAR) AS FLOAT) = $ AND $ = CAST($ AS FLOAT), " SIX_DIGIT_TEXT ", " WIDENED_TEXT ")";
    if (type->kind == TYPE_FLOAT64)
        return DOUBLE_TEXT(WIDENED);
    if (type->kind == TYPE_DECIMAL)
        return "IF(LOCATE('.', $) > 0, " TRIM_ZEROS(AS_TEXT("$ + 0")) ", " AS_TEXT("$ + 0") ")";
    return exact_number_pattern(type);
}

static const char *text_form_pattern(const DbType *type, SqlTextForm form)
{
    switch (form) {
    case TEXT_FORM_TEXT:
        if (type->is_utf8)
            return "$";
        /* A '?' or U+FFFD may stand for a character that the server could not convert. */
        if (mysql_maps_to_replacement(type->charset))
            return "IF(LOCATE(X'3f', CAST(CONVERT($ USING utf8mb4) AS BINARY)) + "
                   "LOCATE(X'efbfbd', CAST(CONVERT($ USING utf8mb4) AS BINARY)) = 0, CONVERT($ USING utf8mb4), NULL)";
        return type->charset == NULL ? "CONVERT($ USING utf8mb4)"
                                     : "IF(LOCATE(X'3f', CAST(CONVERT($ USING utf8mb4) AS BINARY)) = 0, "
                                       "CONVERT($ USING utf8mb4), NULL)";
    case TEXT_FORM_NUMBER:
        return number_pattern(type);
    case TEXT_FORM_FIXED:
        return exact_number_pattern(type);
    case TEXT_FORM_HEX:
        return "LOWER(HEX($))";
    case TEXT_FORM_TIME:
        return type->scale == 0 ? AS_TEXT("$") : TRIM_ZEROS(AS_TEXT("$"));
    case TEXT_FORM_TIMESTAMP:
        return type->kind == TYPE_DATE ? "CONCAT($, _binary' 00:00:00')"
               : type->scale == 0      ? AS_TEXT("$")
                                       : TRIM_ZEROS(AS_TEXT("$"));
    case TEXT_FORM_UUID:
        return "CAST($ AS CHAR)";
    case TEXT_FORM_NATIVE:
        return type_is_float(type)       ? DOUBLE_TEXT(WIDENED)
               : type->kind == TYPE_JSON ? "CONVERT($ USING utf8mb4)"
                                         : "HEX(CAST($ AS BINARY))";
    default:
        return AS_TEXT("$");
    }
}

static char *shift(const char *expression, int32_t seconds)
{
    return g_strdup_printf("(%s + INTERVAL %d SECOND)", expression, seconds);
}

static char *text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    const bool in_session_zone = type->kind == TYPE_INSTANT && type->utc_offset != 0;
    g_autofree char *value = in_session_zone ? shift(expression, -type->utc_offset) : g_strdup(expression);
    return sql_fill(text_form_pattern(type, form), value);
}

/*
 * As number_pattern(), by arithmetic. The FLOAT is rounded to six digits, or to a whole number, and that is rounded to
 * 24 bits by Veltkamp's splitting: with c = x × (2^29 + 1), it is c - (c - x). Within these bounds every power of ten
 * is exact, and no such decimal lies halfway between two floats.
 */
#define SIX_DIGIT_SCALE "POW(10, GREATEST(5 - FLOOR(LOG10(ABS" WIDENED ")), 0))"
#define ROUNDED "(ROUND(" WIDENED " * " SIX_DIGIT_SCALE ") / " SIX_DIGIT_SCALE ")"
#define SPLITTER "(" ROUNDED " * 536870913e0)"
static const char float_pattern_without_cast[] =
    "CASE WHEN " WIDENED " = 0 THEN '0' WHEN ABS" WIDENED " > 1e-12 AND ABS" WIDENED " < 1e7 AND " SPLITTER
    " - (" SPLITTER " - " ROUNDED ") = " WIDENED " THEN " AS_TEXT(ROUNDED) " ELSE " WIDENED_TEXT " END";

static char *text_form_without_float_cast(const DbType *type, const char *expression, SqlTextForm form)
{
    if (type->kind != TYPE_FLOAT32 || form != TEXT_FORM_NUMBER)
        return text_form(type, expression, form);
    return sql_fill(float_pattern_without_cast, expression);
}

/* A DOUBLE has an exponent below 1e-15, and from 1e15 up unless it has a fraction. */
static void append_decimal(GString *out, double real, bool single)
{
    if (!isfinite(real)) { /* which MySQL cannot hold */
        g_string_append(out, non_finite_name(real));
        return;
    }
    const ScientificDecimal decimal = scientific_decimal(shortest_decimal(real, single));
    if (decimal.exponent < -DBL_DIG || (decimal.exponent >= DBL_DIG && real == trunc(real)))
        g_string_append_printf(out, "%se%d", decimal.mantissa, decimal.exponent);
    else
        append_shortest_decimal(out, real, single);
}

static void append_widened(GString *out, double real)
{
    append_decimal(g_string_append_c(out, 3), real, false);
}

static bool has_six_digits(double real)
{
    return isfinite(real) && ABS(shortest_decimal(real, true).units) < 1000000;
}

static void append_float(GString *out, double real, bool single, SqlTextForm form)
{
    if (form == TEXT_FORM_NATIVE)
        append_decimal(out, real, false);
    else if (!single || has_six_digits(real))
        append_decimal(out, real, single);
    else
        append_widened(out, real);
}

static void append_float_without_cast(GString *out, double real, bool single, SqlTextForm form)
{
    const double size = fabs(real);
    const bool survives_rounding = size < 1e5 ? has_six_digits(real) : real == trunc(real);
    if (form == TEXT_FORM_NATIVE)
        append_decimal(out, real, false);
    else if (!single || real == 0 || (size > 1e-12 && size < 1e7 && survives_rounding))
        append_decimal(out, real, single);
    else
        append_widened(out, real);
}

static char *concat(const GPtrArray *texts)
{
    GString *joined = g_string_new("CONCAT(");
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(joined, "%s%s", i > 0 ? ", " : "", (const char *)texts->pdata[i]);
    return g_string_free(g_string_append_c(joined, ')'), FALSE);
}

/* An explicit collation makes the whole field binary, so that columns of different collations can be joined. */
#define BINARY_COLON "_binary':' COLLATE 'binary'"

/* Before version 8, MySQL searches only up to the first NUL. */
#define REGEX_SEARCH "REPLACE(CONVERT($ USING utf8mb4) COLLATE utf8mb4_bin, _utf8mb4 X'00', _utf8mb4 X'01') REGEXP #"
#define IS_REAL_DATE "YEAR($) > 0 AND DAYOFMONTH($) BETWEEN 1 AND DAYOFMONTH(LAST_DAY($))"

/* A server that lacks MD5() is found out when the hash is chosen. */
#define FIRST_DIGITS(hash) "CAST(CONV(LEFT(" hash ", 15), 16, 10) AS UNSIGNED)"
#define CHECKSUMS(form, float_form)                                                                                    \
    {                                                                                                                  \
        .text_form = (form), .concat = concat, .shift = shift, .append_float = (float_form), .literal = "_binary'$'",  \
        .colon = BINARY_COLON, .length = "LENGTH($)", .trim = "TRIM(TRAILING ' ' FROM $)",                             \
        .trim_zeros = TRIM_ZEROS("$"), .wide = "$", .regex_search = REGEX_SEARCH, .is_zero_date = "$ + 0 = 0",         \
        .is_real_date = IS_REAL_DATE, .hash = {                                                                        \
            [HASH_MD5] = FIRST_DIGITS("MD5($)"),                                                                       \
            [HASH_SHA256] = FIRST_DIGITS("SHA2($, 256)"),                                                              \
            [HASH_CRC32] = "CRC32($)"                                                                                  \
        }                                                                                                              \
    }

const ChecksumSql mysql_checksums = CHECKSUMS(text_form, append_float);
const ChecksumSql mysql_checksums_without_float_cast =
    CHECKSUMS(text_form_without_float_cast, append_float_without_cast);
