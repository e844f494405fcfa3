/*
 * A whole row, packed for the second pass. A large one goes straight to the spill file, and its record holds only
 * where it is. So grouping, sorting and pairing never copy it.
 */
#pragma once

#include "checks/db/value.h"
#include "checks/scan/spill.h"

/* What it adds to `out` is valid only while `spill` lives. */
MUST_CHECK bool packed_row_add(GString *out, const Value *row, size_t width, Spill *spill, GError **error);

/* Of the values as they were read, not of their canonical form. */
uint64_t packed_row_hash(const Value *row, size_t width);

/* Where packed_take() finds the row's values: at `packed` itself, or in `buffer`. NULL on an error. */
const char *packed_row_load(const char *packed, GString *buffer, GError **error);

/* Puts a spilled row's values in place of its location, which is at that offset and ends `bytes`. */
MUST_CHECK bool packed_row_expand(GString *bytes, size_t offset, GError **error);
