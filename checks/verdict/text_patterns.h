/* The patterns of a text or binary value. */
#pragma once

#include "checks/verdict/value_patterns.h"

/* A backslash before `letter` is read as `text`, by MySQL's literals or PostgreSQL's COPY. */
typedef struct {
    char letter;
    const char *text;
    size_t length;
} TextEscape;

enum { TEXT_ESCAPES = 11 };
extern const TextEscape text_escapes[TEXT_ESCAPES];

/* Both values are CANONICAL_TEXT, and they differ. */
ValueChange text_pattern_of(const Comparison *comparison, const CanonicalValue *const values[SIDES]);
