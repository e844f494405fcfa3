/* JSON by value. Jansson cannot do this: it rounds long numbers. */
#pragma once

#include "checks/values/codec.h"

enum { MAX_JSON_DEPTH = 200 };

typedef enum { JSON_VALID, JSON_INVALID, JSON_TOO_DEEP } JsonOutcome;

/*
 * Appends canonical bytes: an object's members in order, the last of a repeated name winning. The members of a
 * nested type are read by the codec's own.
 */
JsonOutcome json_canonicalize(Codec *codec, const char *text, size_t length, GString *out);
