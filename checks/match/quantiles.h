/*
 * Both sides' quantiles of a column: exact, until there are too many distinct values. The values are spooled, and only
 * counted at the first question, so that no two columns are in memory at once. Nothing can be added after that.
 */
#pragma once

#include "checks/model/spec.h"

enum { MAX_EXACT_VALUES = 100000, COARSE_DIGITS = 4 };

typedef struct Quantiles Quantiles;

Quantiles *quantiles_new(void);
void quantiles_free(Quantiles *quantiles);
void quantiles_add(Quantiles *quantiles, Side side, double value, int64_t count);

/* Whether values were rounded to COARSE_DIGITS significant digits. */
bool quantiles_are_coarse(Quantiles *quantiles);

/* The least value with at least that share (decimal text) of the values at or below it. False if there is none. */
bool quantiles_at(Quantiles *quantiles, Side side, const char *share, double *value);
