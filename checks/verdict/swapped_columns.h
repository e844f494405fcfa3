/* Finds pairs of columns that hold each other's values at the target. */
#pragma once

#include "checks/verdict/evidence.h"

typedef struct {
    ssize_t partner; /* a column, or NO_COLUMN */
    int64_t rows;    /* of the examined ones, those in which the two are swapped */
} ColumnSwap;

/* By column. The caller frees them. `paired` is the number of rows that both sides have. */
ColumnSwap *swapped_columns_find(const DiffEvidence *evidence, int64_t paired);

/* Whether a swap explains `change`, which is one of a row's `count` changes. */
bool swap_explains(const ColumnSwap *swaps, const ValueChange *change, const ValueChange *changes, size_t count);
