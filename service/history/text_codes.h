/*
 * Text that a PostgreSQL history cannot hold is stored as codes, and read back as it was: <<U+0141>> for a character
 * that the database's encoding lacks, and <<0xE9>> for a byte that is not UTF-8.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/*
 * `storable` maps each of the text's characters beyond ASCII to whether the database can hold it, and is NULL if it
 * holds all. `*coded` says whether anything had to be replaced.
 */
char *text_codes_encode(const char *text, GHashTable *storable, bool *coded);
char *text_codes_decode(const char *stored);
