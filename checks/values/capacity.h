/* Whether a column has room for a value. */
#pragma once

#include "checks/values/canonical.h"

/* Whether the type stores `value`, which codec_value() made of `canonical`, without cutting or rounding it. */
bool capacity_holds(const DbType *type, const CanonicalValue *canonical, const Value *value);
