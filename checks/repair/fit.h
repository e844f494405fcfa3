/* Whether a target column can store a source value unchanged. */
#pragma once

#include "checks/match/fetched_row.h"

/* The value to write so that the two compare equal; false if there is none. `codec` is the target column's. */
bool fit_value(const Row *source, size_t column, const DbColumn *target, Codec *codec, Value *value);

/* The same for a column or a member, of a canonical value that is neither NULL nor JSON. */
bool fit_scalar(const CanonicalValue *canonical, Codec *codec, Value *value);
