/* The process's list of passwords, tokens and webhook URLs, so that no message can repeat one. Thread-safe. */
#pragma once

/* NULL and the empty string are ignored. */
void secret_register(const char *secret);

/*
 * A copy of `text` with each registered secret replaced by ***. A secret shorter than 8 bytes is replaced only where it
 * is a whole word.
 */
char *secret_scrub(const char *text);
