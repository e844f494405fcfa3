/* Terminal output. Print any text from a user or a database through terminal_print() or a Grid, which escape it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_NOTICE, STYLE_WARNING, STYLE_BAD } Style;

/* Whether the stream is a terminal that can move its cursor. Colour also needs NO_COLOR to be unset. */
bool terminal_is_interactive(FILE *stream);

/* One line of valid UTF-8: control and invisible characters become escapes such as \n and \u202e. */
char *terminal_safe(const char *text);

/* The width in columns of text from terminal_safe(). A Chinese character takes two. */
size_t terminal_width(const char *text);

/* terminal_safe(), cut to at most `width` columns and then ending in an ellipsis. */
char *terminal_clip(const char *text, size_t width);

/* Prints through terminal_safe(). Only the line feeds at the start and end of `format` are left unescaped. */
void terminal_print(FILE *stream, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
