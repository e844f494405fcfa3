/* Values as people read them. */
#pragma once

#include "checks/values/codec.h"

/* As it is stored; NULL for NULL. Binary, and text that is not valid, is 0x and hex. */
char *show_value(Codec *codec, const Value *value);
char *show_canonical(const Comparison *comparison, const CanonicalValue *canonical);

/* Cuts long texts down to the part around their first difference, marking each cut with …. Either may be NULL. */
void show_excerpt(char *texts[SIDES]);
