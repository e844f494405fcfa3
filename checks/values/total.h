/* The exact sum of a column, and counts of the values that could not be added. */
#pragma once

#include "checks/values/number.h"

typedef enum { LEFT_NULL, LEFT_OUT_OF_RANGE, LEFT_NOT_FINITE, LEFT_KINDS } LeftOut;

/* All zero bytes is an empty total. */
typedef struct {
    Int128 units; /* × 10^-places */
    int32_t places;
    Ratio *overflow; /* the part that did not fit in `units`, or NULL */
    int64_t left_out[LEFT_KINDS];
    uint64_t not_finite_hash; /* the sum of those values' hashes, so that NaN does not pass for Infinity */
} Total;

void total_clear(Total *total);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Total, total_clear)

/* `number` is finite. */
void total_add_number(Total *total, const Number *number);

/* Adds `other` × `times`, counts included. */
void total_add(Total *total, const Total *other, int64_t times);

/* Of the sum alone. */
int total_sign(const Total *total);
Ratio total_ratio(const Total *total);
char *total_text(const Total *total);

void total_write(GString *out, const Total *total);

/* Adds what total_write() wrote, and moves past it. */
void total_add_written(Total *total, const char **at);
