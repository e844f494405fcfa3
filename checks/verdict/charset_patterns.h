/* The patterns of text that went through a wrong character set. The two texts differ. */
#pragma once

#include "checks/verdict/value_patterns.h"

/* Those that lose nothing: PATTERN_CONTROLS, PATTERN_MISREAD and PATTERN_RAW_BYTES. The caller sets `side`. */
ValueChange charset_conversion_of(const CanonicalValue *original, const CanonicalValue *converted);

/* PATTERN_CHARSET. */
ValueChange charset_damage_of(const CanonicalValue *source, const CanonicalValue *target);
