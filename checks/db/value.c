#include "checks/db/value.h"

#include "checks/db/real.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* A float whose decimal exponent is beyond ± this is written in scientific notation. */
enum { PLAIN_EXPONENT_LIMIT = 24 };

static void append_zeros(GString *out, size_t count)
{
    g_string_set_size(out, out->len + count);
    memset(out->str + out->len - count, '0', count);
}

void value_append_decimal(GString *out, bool negative, const char *digits, size_t length, int32_t exponent)
{
    if (negative)
        g_string_append_c(out, '-');
    if (exponent >= 0) {
        g_string_append_len(out, digits, (gssize)length);
        append_zeros(out, (size_t)exponent);
        return;
    }
    const size_t places = (size_t)(-(int64_t)exponent);
    const size_t whole = length > places ? length - places : 0;
    g_string_append_len(out, whole > 0 ? digits : "0", whole > 0 ? (gssize)whole : 1);
    g_string_append_c(out, '.');
    append_zeros(out, places - (length - whole));
    g_string_append_len(out, digits + whole, (gssize)(length - whole));
}

static void append_units(GString *out, int64_t units, int32_t exponent)
{
    for (; exponent < 0 && units % 10 == 0; exponent++)
        units /= 10;
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, units < 0 ? -(uint64_t)units : (uint64_t)units);
    value_append_decimal(out, units < 0, digits, (size_t)length, exponent);
}

static void append_real(GString *out, double real, bool single)
{
    if (!isfinite(real)) {
        g_string_append(out, isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity");
        return;
    }
    const ShortDecimal decimal = shortest_decimal(real, single);
    if (ABS(decimal.exponent) > PLAIN_EXPONENT_LIMIT)
        g_string_append_printf(out, "%" PRId64 "e%" PRId32, decimal.units, decimal.exponent);
    else
        append_units(out, decimal.units, decimal.exponent);
}

void value_append_hex(GString *out, const char *data, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < length; i++) {
        g_string_append_c(out, digits[(uint8_t)data[i] >> 4]);
        g_string_append_c(out, digits[data[i] & 15]);
    }
}

size_t value_decode_hex(char *out, const char *hex, size_t length)
{
    for (size_t i = 0; i < length / 2; i++)
        out[i] = (char)(g_ascii_xdigit_value(hex[2 * i]) * 16 + g_ascii_xdigit_value(hex[2 * i + 1]));
    return length / 2;
}

void value_append_uuid(GString *out, const char *sixteen_bytes)
{
    static const size_t groups[] = {4, 2, 2, 2, 6};
    for (size_t i = 0; i < G_N_ELEMENTS(groups); sixteen_bytes += groups[i++])
        value_append_hex(i > 0 ? g_string_append_c(out, '-') : out, sixteen_bytes, groups[i]);
}

void value_append(GString *out, const Value *value)
{
    switch (value->kind) {
    case VALUE_NULL:
        break;
    case VALUE_TEXT:
        g_string_append_len(out, value->data, (gssize)value->length);
        break;
    case VALUE_BYTES:
        value_append_hex(out, value->data, value->length);
        break;
    case VALUE_NUMBER:
        append_units(out, value->units, -value->scale);
        break;
    case VALUE_FLOAT32:
    case VALUE_FLOAT64:
        append_real(out, value->real, value->kind == VALUE_FLOAT32);
        break;
    case VALUE_DATE:
        moment_append_date(out, value->moment);
        break;
    case VALUE_TIME:
        moment_append_time(out, value->moment);
        break;
    case VALUE_TIMESTAMP:
    case VALUE_INSTANT:
        moment_append_timestamp(out, value->moment);
        if (value->kind == VALUE_INSTANT && moment_is_finite(value->moment))
            moment_append_offset(out, 0);
        break;
    }
}

char *value_to_text(const Value *value)
{
    GString *text = g_string_new(NULL);
    value_append(text, value);
    return g_string_free(text, FALSE);
}
