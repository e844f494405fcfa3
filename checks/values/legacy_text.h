/*
 * Text in a legacy character set of MySQL. The server's own mapping decides, but it gives '?' or U+FFFD for a code that
 * it cannot map, and one character for several codes. So it sends UTF-8 alone only if that lost nothing and converts
 * back to the stored bytes. Otherwise it sends the byte FF, the UTF-8, FF again, and the stored bytes. UTF-8 never has
 * that byte.
 */
#pragma once

#include "checks/db/value.h"

/* For the codes that the server cannot map. (GIConv)-1 if nothing more is known of them. */
GIConv legacy_text_open_converter(const char *charset);

/* The value as text, which may live in `buffer`; or as bytes, if neither the server nor `converter` can map it. */
Value legacy_text_decode(const Value *value, GIConv converter, GString *buffer);

/* Whether its text would be stored as other bytes than it has. If so, `*stored` is those that it has. */
bool legacy_text_stored_bytes(const Value *value, Value *stored);
