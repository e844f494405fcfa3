/* Text for people. Whatever comes from a user or a database goes through terminal_print() or a Grid. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_NOTICE, STYLE_WARNING, STYLE_BAD } Style;

/* A terminal that can move its cursor. Colour also needs NO_COLOR to be unset. */
bool terminal_is_interactive(FILE *stream);

/* One line of valid UTF-8: control and invisible characters become escapes such as \n and \u202e. */
char *terminal_safe(const char *text);

/* The columns that safe text takes: two for a Chinese character. */
size_t terminal_width(const char *text);

/* Safe text of at most `width` columns, ending in … if it was cut. */
char *terminal_clip(const char *text, size_t width);

/* Prints safe text. Only the line feeds that begin or end `format` itself stay line feeds. */
void terminal_print(FILE *stream, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
