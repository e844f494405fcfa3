/*
 * Most floats came from a short decimal, which scaling by a power of ten finds at once. For the others, printf() is
 * tried with more and more digits, until strtod() gives the same float back.
 */
#include "checks/db/real.h"

#include "checks/db/value.h"

#include <float.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                      1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/*
 * At most one decimal of up to DBL_DIG (or FLT_DIG) digits rounds to a given float. Both operands of the division are
 * exact, so its result shows whether this is that decimal.
 */
static bool try_arithmetic(double real, bool single, ShortDecimal *decimal)
{
    const int digits = single ? FLT_DIG : DBL_DIG;
    const int places = digits - 1 - (int)floor(log10(real));
    if (places < 0 || places >= (int)G_N_ELEMENTS(exact_powers))
        return false;
    const double units = nearbyint(real * exact_powers[places]);
    const double back = units / exact_powers[places];
    *decimal = (ShortDecimal){.units = (int64_t)units, .exponent = -places};
    return units <= exact_powers[digits] && (single ? (float)back == (float)real : back == real);
}

/* A long double has the one more bit that the halfway point needs. */
static bool is_halfway(const char *text, double real, bool single)
{
    const long double decimal = strtold(text, NULL);
    const long double away = decimal > real ? INFINITY : 0;
    const long double next = single ? nexttowardf((float)real, away) : nexttoward(real, away);
    return decimal == (real + next) / 2;
}

static bool round_trips(ShortDecimal decimal, double real, bool single, DecimalSearch how)
{
    char text[48];
    snprintf(text, sizeof text, "%" PRId64 "e%" PRId32, decimal.units, decimal.exponent);
    const bool reads_back = single ? strtof(text, NULL) == (float)real : strtod(text, NULL) == real;
    return reads_back && (how != SEARCH_WITHOUT_TIES || !is_halfway(text, real, single));
}

static ShortDecimal nearest(double real, int digits)
{
    char text[48];
    snprintf(text, sizeof text, "%.*e", digits - 1, real);
    ShortDecimal decimal = {0};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (g_ascii_isdigit(*at))
            decimal.units = decimal.units * 10 + (*at - '0');
    decimal.exponent = (int32_t)strtol(at + 1, NULL, 10) - (digits - 1);
    return decimal;
}

static ShortDecimal search(double real, bool single, DecimalSearch how)
{
    int unused = 0;
    const bool power_of_two = frexp(real, &unused) == 0.5;
    const bool subnormal = real < (single ? FLT_MIN : DBL_MIN);
    const int most = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int digits = subnormal ? 1 : single ? FLT_DIG : DBL_DIG; digits < most; digits++) {
        ShortDecimal decimal = nearest(real, digits);
        if (round_trips(decimal, real, single, how))
            return decimal;
        /*
         * Floats are twice as far apart above a power of two as below it, so the next decimal up may still round to it.
         */
        decimal.units++;
        if (power_of_two && how != SEARCH_BY_ROUNDING && round_trips(decimal, real, single, how))
            return decimal;
    }
    return nearest(real, most);
}

ShortDecimal search_decimal(double real, bool single, DecimalSearch how)
{
    ShortDecimal decimal = {0};
    if (real == 0)
        return decimal;
    if (how != SEARCH_SHORTEST || !try_arithmetic(fabs(real), single, &decimal))
        decimal = search(fabs(real), single, how);
    for (; decimal.units % 10 == 0; decimal.units /= 10)
        decimal.exponent++;
    if (real < 0)
        decimal.units = -decimal.units;
    return decimal;
}

ShortDecimal shortest_decimal(double real, bool single)
{
    return search_decimal(real, single, SEARCH_SHORTEST);
}

enum { DIGITS_SIZE = sizeof "12345678901234567" };

static size_t write_digits(ShortDecimal decimal, char digits[DIGITS_SIZE])
{
    return (size_t)g_snprintf(digits, DIGITS_SIZE, "%" PRId64, ABS(decimal.units));
}

ScientificDecimal scientific_decimal(ShortDecimal decimal)
{
    char digits[DIGITS_SIZE];
    const size_t length = write_digits(decimal, digits);
    ScientificDecimal scientific = {.exponent = decimal.exponent + (int32_t)length - 1};
    g_snprintf(scientific.mantissa, sizeof scientific.mantissa, "%s%c%s%s", decimal.units < 0 ? "-" : "", digits[0],
               length > 1 ? "." : "", digits + 1);
    return scientific;
}

void append_shortest_decimal(GString *out, double real, bool single)
{
    const ShortDecimal decimal = shortest_decimal(real, single);
    char digits[DIGITS_SIZE];
    const size_t length = write_digits(decimal, digits);
    value_append_decimal(out, decimal.units < 0, digits, length, decimal.units != 0 ? decimal.exponent : 0);
}

const char *non_finite_name(double real)
{
    return isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity";
}
