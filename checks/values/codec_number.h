/* The part of a codec that reads and writes numbers. */
#pragma once

#include "checks/values/codec.h"

/* False if the value is no number. */
bool codec_read_number(Codec *codec, const Value *value, CanonicalValue *canonical);
Value codec_number_value(Codec *codec, const Number *number);
