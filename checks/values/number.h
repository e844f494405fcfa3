/* An exact decimal number of any size, in the one form that equal numbers share. */
#pragma once

#include "checks/db/type.h"
#include "checks/db/value.h"
#include "checks/model/spec.h"

#include <gmp.h>

/* Text with more digits than this, or a larger exponent, is not read as a number. PostgreSQL's own limit is lower. */
enum { MAX_NUMBER_DIGITS = 200000, MAX_SHORT_PLACES = 100 };

__extension__ typedef __int128 Int128;

typedef enum { NUMBER_SHORT, NUMBER_LONG, NUMBER_INFINITY, NUMBER_NAN } NumberForm;

/*
 * Short: units × 10^exponent, with the exponent as near to 0 as it can be, from below. Long, only where that is
 * impossible: digits × 10^exponent, with no zero at either end of the digits, which live in the caller's `scratch`.
 */
typedef struct {
    NumberForm form;
    int32_t exponent;
    int64_t units; /* of a long or infinite number, the sign */
    const char *digits;
    size_t length;
} Number;

Number number_from_units(int64_t units, int32_t exponent, GString *scratch);
Number number_from_real(double real, bool single, GString *scratch);

/* Optional sign, fraction and exponent; also NaN and Infinity. 007 is a number only with `leading_zeros`. */
bool number_parse(const char *text, size_t length, bool leading_zeros, GString *scratch, Number *number);

/* To `places` decimal places and `digits` significant ones; either may be UNBOUNDED. Halves go away from zero. */
Number number_round(const Number *number, int32_t places, int32_t digits, Rounding rounding, GString *scratch);

static inline bool number_is_finite(const Number *number)
{
    return number->form <= NUMBER_LONG;
}

/* Digits before the point, and after it, of a finite number. */
int64_t number_whole_digits(const Number *number);
int32_t number_places(const Number *number);

/* NaN is above all else. */
int number_compare(const Number *a, const Number *b);
double number_to_real(const Number *number);
void number_append(GString *out, const Number *number);

/* A rational that cleans up after itself: `g_auto(Ratio) r = ratio_zero();`. */
typedef __mpq_struct Ratio;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ratio, mpq_clear)
Ratio ratio_zero(void);
Ratio ratio_of_count(int64_t count);
Ratio ratio_of_number(const Number *number);

/* The exact decimal of a ratio that has one. */
char *ratio_text(const Ratio *ratio);
