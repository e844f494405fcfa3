/* Escapes names and errors, so that they cannot act as markup, links or commands where a message is shown or pasted. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A control, formatting or line-breaking character. */
bool text_is_hidden(gunichar character);

/* One line of at most `max_bytes`, ending in … if it was cut, with no control or invisible character. */
char *text_line(const char *text, size_t max_bytes);

/* For chat services that have no escapes: characters that could form a mention or a link become full-width ones. */
char *text_escape_chat(const char *text);

/* Makes the colon of each :// full-width, so that URLs do not become links. */
char *text_break_links(const char *text);

/* Appends a shell-quoted word, using only characters that the functions above leave unchanged. */
void text_append_shell_word(GString *out, const char *word);

/* The text escaped for a JSON string, without the surrounding quotes. */
char *text_json_escape(const char *text);

/* RFC 3339, in UTC, from Unix microseconds. */
char *instant_rfc3339(int64_t micros);
