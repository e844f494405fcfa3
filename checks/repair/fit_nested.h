/* fit_value() for JSON, arrays, maps and structs, and for a SET that is compared with one. */
#pragma once

#include "checks/values/codec.h"

/* `stored` is not NULL. The value lives until either codec is used again. */
bool fit_nested(Codec *source, const Value *stored, Codec *target, Value *value);
