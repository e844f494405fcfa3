#include "checks/values/number.h"

#include "checks/db/real.h"

#include <inttypes.h>
#include <math.h>

enum { SAFE_DIGITS = 18, MOST_DIGITS = 19, PLAIN_EXPONENT_LIMIT = MAX_SHORT_PLACES };

/* `digits` holds decimal digits and nothing else. */
static Number normalize(bool negative, GString *digits, int64_t exponent)
{
    const char *first = digits->str + strspn(digits->str, "0");
    size_t length = digits->len - (size_t)(first - digits->str);
    if (length == 0)
        return (Number){0};
    for (; first[length - 1] == '0'; length--)
        exponent++;
    if ((int64_t)length + MAX(exponent, 0) <= MOST_DIGITS && exponent >= -MAX_SHORT_PLACES) {
        uint64_t size = 0;
        for (size_t i = 0; i < length + (size_t)MAX(exponent, 0); i++)
            size = size * 10 + (uint64_t)(i < length ? first[i] - '0' : 0);
        if (size <= (uint64_t)INT64_MAX + negative)
            return (Number){.units = (int64_t)(negative ? -size : size), .exponent = (int32_t)MIN(exponent, 0)};
    }
    return (Number){.form = NUMBER_LONG,
                    .exponent = (int32_t)exponent,
                    .units = negative ? -1 : 1,
                    .digits = first,
                    .length = length};
}

static void load_digits(const Number *number, GString *digits)
{
    if (number->form == NUMBER_LONG)
        g_string_truncate(g_string_insert_len(digits, 0, number->digits, (gssize)number->length), number->length);
    else
        g_string_printf(digits, "%" PRIu64, number->units < 0 ? -(uint64_t)number->units : (uint64_t)number->units);
}

Number number_from_units(int64_t units, int32_t exponent, GString *scratch)
{
    if (units == 0)
        return (Number){0};
    for (; exponent < 0 && units % 10 == 0; exponent++)
        units /= 10;
    for (; exponent > 0 && units < INT64_MAX / 10 && units > INT64_MIN / 10; exponent--)
        units *= 10;
    const Number number = {.units = units, .exponent = exponent};
    if (G_LIKELY(exponent <= 0 && exponent >= -MAX_SHORT_PLACES))
        return number;
    load_digits(&number, scratch);
    return normalize(units < 0, scratch, exponent);
}

Number number_from_real(double real, bool single, GString *scratch)
{
    if (!isfinite(real))
        return isnan(real) ? (Number){.form = NUMBER_NAN}
                           : (Number){.form = NUMBER_INFINITY, .units = real < 0 ? -1 : 1};
    const ShortDecimal decimal = shortest_decimal(real, single);
    return number_from_units(decimal.units, decimal.exponent, scratch);
}

static const char *take_digits(const char *at, const char *end, uint64_t *size)
{
    for (; at < end && (uint8_t)(*at - '0') <= 9; at++)
        *size = *size * 10 + (uint8_t)(*at - '0');
    return at;
}

static bool parse_word(const char *text, size_t length, bool negative, Number *number)
{
    *number = (Number){.form = NUMBER_INFINITY, .units = negative ? -1 : 1};
    if ((length == 3 || length == 8) && g_ascii_strncasecmp(text, "infinity", length) == 0)
        return true;
    *number = (Number){.form = NUMBER_NAN};
    return length == 3 && g_ascii_strncasecmp(text, "nan", length) == 0;
}

static bool parse_exponent(const char *at, const char *end, int64_t *exponent)
{
    if (*at != 'e' && *at != 'E')
        return false;
    const bool negative = ++at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    uint64_t size = 0;
    if (at == end || end - at > SAFE_DIGITS || take_digits(at, end, &size) != end || size > MAX_NUMBER_DIGITS)
        return false;
    *exponent += negative ? -(int64_t)size : (int64_t)size;
    return true;
}

bool number_parse(const char *text, size_t length, bool leading_zeros, GString *scratch, Number *number)
{
    const char *end = text + length;
    const bool negative = length > 0 && *text == '-';
    const char *whole = text + (length > 0 && (*text == '-' || *text == '+'));
    uint64_t size = 0;
    const char *whole_end = take_digits(whole, end, &size);
    const char *fraction = whole_end + (whole_end < end && *whole_end == '.');
    const char *fraction_end = take_digits(fraction, end, &size);
    const int64_t count = (whole_end - whole) + (fraction_end - fraction);
    if (count == 0)
        return parse_word(whole, (size_t)(end - whole), negative, number);

    int64_t exponent = fraction - fraction_end;
    if (count > MAX_NUMBER_DIGITS || (!leading_zeros && *whole == '0' && whole_end - whole > 1) ||
        (fraction_end != end && !parse_exponent(fraction_end, end, &exponent)))
        return false;
    if (G_LIKELY(count <= SAFE_DIGITS)) {
        *number = number_from_units(negative ? -(int64_t)size : (int64_t)size, (int32_t)exponent, scratch);
        return true;
    }
    g_string_append_len(g_string_truncate(scratch, 0), whole, whole_end - whole);
    *number = normalize(negative, g_string_append_len(scratch, fraction, fraction_end - fraction), exponent);
    return true;
}

Number number_round(const Number *number, int32_t places, int32_t digits, Rounding rounding, GString *scratch)
{
    if (!number_is_finite(number) || (digits == UNBOUNDED && (places == UNBOUNDED || number_places(number) <= places)))
        return *number;
    load_digits(number, scratch);
    const int64_t length = (int64_t)scratch->len;
    int64_t cut = digits != UNBOUNDED ? MAX(length - digits, 0) : 0;
    if (places != UNBOUNDED)
        cut = MAX(cut, -(int64_t)number->exponent - places);
    if (cut > length)
        return (Number){0};
    bool carry = cut > 0 && rounding == ROUNDING_ROUND && scratch->str[length - cut] >= '5';
    g_string_prepend_c(g_string_truncate(scratch, (gsize)(length - cut)), '0');
    for (char *digit = scratch->str + scratch->len - 1; carry; digit--) {
        carry = *digit == '9';
        *digit = (char)(carry ? '0' : *digit + 1);
    }
    return normalize(number->units < 0, scratch, number->exponent + cut);
}

int64_t number_whole_digits(const Number *number)
{
    int64_t count = number->form == NUMBER_LONG ? (int64_t)number->length : 0;
    for (int64_t units = number->form == NUMBER_SHORT ? number->units : 0; units != 0; units /= 10)
        count++;
    return MAX(count + number->exponent, 0);
}

int32_t number_places(const Number *number)
{
    return MAX(-number->exponent, 0);
}

static void number_to_ratio(const Number *number, mpq_t ratio)
{
    mpq_set_si(ratio, number->units, 1);
    if (number->form == NUMBER_LONG) {
        g_autofree char *digits = g_strndup(number->digits, number->length);
        mpz_set_str(mpq_numref(ratio), digits, 10);
        mpz_mul_si(mpq_numref(ratio), mpq_numref(ratio), number->units);
    }
    mpz_ui_pow_ui(mpq_denref(ratio), 10, (unsigned long)ABS(number->exponent));
    if (number->exponent > 0) {
        mpz_mul(mpq_numref(ratio), mpq_numref(ratio), mpq_denref(ratio));
        mpz_set_ui(mpq_denref(ratio), 1);
    }
    mpq_canonicalize(ratio);
}

int number_compare(const Number *a, const Number *b)
{
    if (a->form == NUMBER_SHORT && b->form == NUMBER_SHORT && a->exponent == b->exponent)
        return (a->units > b->units) - (a->units < b->units);
    if (a->form == NUMBER_SHORT && b->form == NUMBER_SHORT && ABS(a->exponent - b->exponent) <= SAFE_DIGITS) {
        Int128 first = a->units;
        Int128 second = b->units;
        for (int32_t exponent = a->exponent; exponent > b->exponent; exponent--)
            first *= 10;
        for (int32_t exponent = b->exponent; exponent > a->exponent; exponent--)
            second *= 10;
        return (first > second) - (first < second);
    }
    if (!number_is_finite(a) || !number_is_finite(b)) {
        const int64_t first = a->form == NUMBER_NAN ? 2 : a->form == NUMBER_INFINITY ? a->units : 0;
        const int64_t second = b->form == NUMBER_NAN ? 2 : b->form == NUMBER_INFINITY ? b->units : 0;
        return (first > second) - (first < second);
    }
    g_auto(Ratio) first = ratio_of_number(a);
    g_auto(Ratio) second = ratio_of_number(b);
    const int order = mpq_cmp(&first, &second);
    return (order > 0) - (order < 0);
}

void number_append(GString *out, const Number *number)
{
    if (number->form == NUMBER_SHORT) {
        value_append(out, &(Value){.kind = VALUE_NUMBER, .units = number->units, .scale = -number->exponent});
    } else if (number->form != NUMBER_LONG) {
        g_string_append(out, number->form == NUMBER_NAN ? "NaN" : number->units < 0 ? "-Infinity" : "Infinity");
    } else if (ABS(number->exponent) <= PLAIN_EXPONENT_LIMIT) {
        value_append_decimal(out, number->units < 0, number->digits, number->length, number->exponent);
    } else {
        value_append_decimal(out, number->units < 0, number->digits, number->length, 0);
        g_string_append_printf(out, "e%" PRId32, number->exponent);
    }
}

double number_to_real(const Number *number)
{
    /* Both operands are exact, so the one division rounds correctly. */
    if (number->form == NUMBER_SHORT && number->exponent >= -22 && fabs((double)number->units) < 0x1p53)
        return (double)number->units / pow(10, -number->exponent);
    g_autoptr(GString) text = g_string_new(NULL);
    number_append(text, number);
    return g_ascii_strtod(text->str, NULL);
}

Ratio ratio_zero(void)
{
    Ratio ratio;
    mpq_init(&ratio);
    return ratio;
}

Ratio ratio_of_count(int64_t count)
{
    return ratio_of_number(&(Number){.units = count});
}

Ratio ratio_of_number(const Number *number)
{
    Ratio ratio = ratio_zero();
    number_to_ratio(number, &ratio);
    return ratio;
}

char *ratio_text(const Ratio *ratio)
{
    /* A denominator of 2^a × 5^b divides 10^n for any n from its number of bits up. */
    const size_t places = mpz_sizeinbase(mpq_denref(ratio), 2);
    mpz_t units;
    mpz_init(units);
    mpz_ui_pow_ui(units, 10, places);
    mpz_mul(units, units, mpq_numref(ratio));
    mpz_tdiv_q(units, units, mpq_denref(ratio));
    mpz_abs(units, units);
    g_autoptr(GString) digits = g_string_set_size(g_string_new(NULL), mpz_sizeinbase(units, 10) + 2);
    g_string_truncate(digits, strlen(mpz_get_str(digits->str, 10, units)));
    mpz_clear(units);

    const Number number = normalize(mpq_sgn(ratio) < 0, digits, -(int64_t)places);
    GString *text = g_string_new(NULL);
    number_append(text, &number);
    return g_string_free(text, FALSE);
}
