/* The shortest decimal that reads back as a given float. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* units × 10^exponent, with no trailing zero in `units`. */
typedef struct {
    int64_t units;
    int32_t exponent;
} ShortDecimal;

/* `real` is finite. With `single` it holds a 32-bit float, and the decimal reads back at that width. */
ShortDecimal shortest_decimal(double real, bool single);

/* Servers that search otherwise sometimes find a longer one. */
typedef enum {
    SEARCH_SHORTEST,
    SEARCH_WITHOUT_TIES, /* none that lies exactly halfway to the next float */
    SEARCH_BY_ROUNDING,  /* only the float itself, rounded to more and more digits */
} DecimalSearch;

ShortDecimal search_decimal(double real, bool single, DecimalSearch how);

/* A decimal as -1.25 × 10^exponent. */
typedef struct {
    char mantissa[sizeof "-1.2345678901234567"];
    int32_t exponent;
} ScientificDecimal;

ScientificDecimal scientific_decimal(ShortDecimal decimal);

/* NaN, Infinity or -Infinity. */
const char *non_finite_name(double real);

/* Appends the shortest decimal with no exponent. */
void append_shortest_decimal(GString *out, double real, bool single);
