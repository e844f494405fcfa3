/* Binary against text, which holds either the same bytes or PostgreSQL's spelling of them: \x and hex. */
#pragma once

#include "checks/values/notation.h"

extern const NotationReader hex_text_reader;

/* Whether it is \x and pairs of hex digits. */
bool hex_text_is_valid(const char *data, size_t length);
