/*
 * Evidence, errors and reviews are written and stored in English, and translated as they are shown, by reading them
 * against the catalogue's formats. Names, values and whatever no format fits are copied as they are.
 */
#pragma once

#include "common/language.h"

/* Any lines of sentences. NULL for NULL. Time and memory are in proportion to the length. */
char *translate(Language language, const char *text);

/* One phrase of the catalogue's `group`, such as a "grade". The group "text" does as translate(). */
char *translate_phrase(Language language, const char *group, const char *text);
