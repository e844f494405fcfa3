/* What happened to one value on its way to the target, where that has a known shape. */
#pragma once

#include "checks/values/codec.h"

typedef enum {
    PATTERN_NONE,
    PATTERN_SHIFT,      /* `detail`: the seconds that the target is later */
    PATTERN_PRECISION,  /* `detail`: the decimal places left, or UNBOUNDED if it went through a float or a date */
    PATTERN_TRUNCATION, /* `detail`: the characters left */
    PATTERN_CHARSET,    /* `detail`: whether it was encoded twice, not replaced */
    PATTERN_FROM_NULL,  /* `detail`: a hash of the other side's value */
    PATTERN_TO_NULL,
    PATTERNS,
} Pattern;

typedef struct {
    size_t column;
    Pattern pattern;
    int64_t detail;
    bool conclusive; /* one such value is evidence by itself */
    bool cut;        /* lost precision was cut off, not rounded; truncation lost more than spaces */
} ValueChange;

ValueChange pattern_of(size_t column, const Comparison *comparison, const CanonicalValue *source,
                       const CanonicalValue *target);
