/* JSON by value. Jansson cannot do this: it rounds long numbers. */
#pragma once

#include "checks/values/codec.h"

enum { MAX_JSON_DEPTH = 200 };

/* The canonical bytes of JSON are canonical values and these marks, none of which begins a canonical value. */
enum {
    MARK_ARRAY = '[',
    MARK_OBJECT = '{',
    MARK_END = ']',
    MARK_TRUE = 'T',
    MARK_FALSE = 'F',
    MARK_BOUNDS = '@' /* then the bounds as text, and the array */
};

static inline bool json_is_mark(char byte)
{
    return byte >= MARK_BOUNDS;
}

typedef enum { JSON_VALID, JSON_INVALID, JSON_TOO_DEEP } JsonOutcome;

/*
 * Appends canonical bytes: an object's members in order, the last of a repeated name winning. The members of a
 * nested type are read by the codec's own.
 */
JsonOutcome json_canonicalize(Codec *codec, const char *text, size_t length, GString *out);

/* The same, but an array may have JSON_BOUNDS. Never for text that was stored. */
JsonOutcome json_canonicalize_with_bounds(Codec *codec, const char *text, size_t length, GString *out);

/* JSON that is too deep counts as valid, so that reading it reports the limit. */
bool json_is_valid(const char *text, size_t length);

/* Quotes any bytes, valid UTF-8 or not. */
void json_append_string(GString *json, const char *text, size_t length);
