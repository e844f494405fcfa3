/* What MySQL stores in place of a bad value: a date that is not in the calendar, and an enum's empty string. */
#pragma once

#include "checks/repair/statements.h"

/* Whether the source has such a date, and the target can store it as it is. If so, that is `*value`. */
bool zero_values_keep_date(const RepairWriter *writer, const Row *source, size_t column, Value *value);

/* Appends a statement that writes the source's row, between two that lift strict mode if the row needs it. */
void zero_values_append_statement(const RepairWriter *writer, const Row *source, const char *statement, GString *out);
