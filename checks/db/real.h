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

/* As Ryu finds it in PostgreSQL: longer where the shortest lies exactly halfway to the next float. */
ShortDecimal shortest_decimal_without_ties(double real, bool single);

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
