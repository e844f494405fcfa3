/* Values as they were read, in bytes that can be stored. */
#pragma once

#include "checks/db/value.h"

void packed_add(GString *out, const Value *value);

/* All but the data of text or bytes, which the caller must put next. */
void packed_add_head(GString *out, const Value *value);

/* The value borrows from the bytes. */
Value packed_take(const char **at);
