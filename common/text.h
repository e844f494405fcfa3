/* Keeping names and errors mere text, wherever a message is shown or pasted. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A control, formatting or line-breaking character. */
bool text_is_hidden(gunichar character);

/* One line of at most `max_bytes`, ending in … if it was cut, with no control or invisible character. */
char *text_line(const char *text, size_t max_bytes);

/* For chat services that have no escapes: what could mention or link becomes its full-width twin. */
char *text_defuse(const char *text);

/* Only breaks each :// */
char *text_unlink(const char *text);

/* One word for a shell, in characters that the functions above leave alone. */
void text_append_shell_word(GString *out, const char *word);

/* As it stands between the quotes of a JSON string. */
char *text_json_escape(const char *text);

/* RFC 3339, in UTC, from Unix microseconds. */
char *text_instant(int64_t micros);
