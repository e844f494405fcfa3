/* Values as people read them. */
#pragma once

#include "checks/values/codec.h"

/* As it is stored; NULL for NULL. Binary, and text that is not valid, is 0x and hex. */
char *show_value(Codec *codec, const Value *value);
char *show_canonical(const Comparison *comparison, const CanonicalValue *canonical);

/*
 * As show_value() for each side, but long texts are cut down to the part around their first difference, with … at each
 * cut. Only that part is copied. A side's value is NULL if it lacks the row.
 */
void show_excerpts(Codec *const codecs[SIDES], const Value *const values[SIDES], char *texts[SIDES]);
