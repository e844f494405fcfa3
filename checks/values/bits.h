/*
 * Bit strings. A type of up to 64 bits is read as a number; a longer or varying one, or an array's element, as digits.
 */
#pragma once

#include "checks/values/notation.h"

/* Where one side is a number, and the other has digits or text. */
extern const NotationReader bits_reader;

/* Where one side has digits, and the other digits or text. They compare as text. */
extern const NotationReader bit_string_reader;

/* The digits of a bit(n) that is read as a number, if the value beside it is in digits too. Otherwise NULL. */
char *bits_show_beside(Codec *codec, const Value *value, const Codec *other_codec, const Value *other);
