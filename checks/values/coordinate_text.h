/* The words, signs and numbers that a geometry's text is made of. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *at;
    const char *end;
} CoordinateText;

/* Each skips white space, and moves on only if it finds what it is asked for. */
bool coordinate_text_take(CoordinateText *text, char sign);
bool coordinate_text_take_word(CoordinateText *text, const char *word); /* in any letter case */
bool coordinate_text_take_number(CoordinateText *text, double *number); /* also NaN and the infinities */
bool coordinate_text_ends(CoordinateText *text);

/* The letters that come next, which may be none. */
CoordinateText coordinate_text_take_letters(CoordinateText *text);

/* The shortest decimal, with an exponent where PostgreSQL writes one. */
void coordinate_text_append(GString *out, double coordinate);
