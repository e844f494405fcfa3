/*
 * Text that a PostgreSQL history cannot hold is stored as codes, and read back as it was: <<U+0141>> for a character
 * that the database's encoding lacks, and <<0xE9>> for a byte that is not UTF-8.
 */
#pragma once

#include "common/error.h"

/* Says whether the database can hold a character beyond ASCII. */
typedef bool (*CharacterTest)(void *context, gunichar character, bool *storable, GError **error);

/* `*coded` says whether anything had to be replaced. NULL if `test` fails. A NULL `test` passes every character. */
char *text_codes_encode(const char *text, CharacterTest test, void *context, bool *coded, GError **error);
char *text_codes_decode(const char *stored);
