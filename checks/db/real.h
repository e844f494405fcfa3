/* The shortest decimal that reads back as a given float. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* units × 10^exponent, with no trailing zero in `units`. */
typedef struct {
    int64_t units;
    int32_t exponent;
} ShortDecimal;

/* `real` is finite. With `single` it holds a 32-bit float, and the decimal reads back at that width. */
ShortDecimal shortest_decimal(double real, bool single);
