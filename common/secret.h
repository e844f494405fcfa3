/* The process's list of passwords, tokens and webhook URLs, so that no message can repeat one. Thread-safe. */
#pragma once

#include <stddef.h>

/* NULL and the empty string are ignored. */
void secret_register(const char *secret);

/* Registers that part of `text`, and the whole word if it stands inside one. */
void secret_register_within(const char *text, size_t start, size_t end);

/*
 * A copy of `text` with each registered secret replaced by ***. A secret shorter than 8 bytes is replaced only where it
 * is a whole word.
 */
char *secret_scrub(const char *text);
