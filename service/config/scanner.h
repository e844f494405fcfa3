/*
 * Rewrites a config's text, a token at a time, for libconfig to parse. It drops comments and trailing commas, and
 * quotes numbers. It refuses what libconfig would misread: two values side by side, and escapes that it drops. Line
 * feeds are kept.
 */
#pragma once

#include "service/config/document.h"

typedef enum { TOKEN_OTHER, TOKEN_STRING, TOKEN_NUMBER, TOKEN_COMMA } ConfigToken;

/* Where the scan stands. A copy of it, with the text's length, is enough to go back. */
typedef struct {
    GString *text;
    unsigned line; /* of `text` */
    int depth;
    char brackets[CONFIG_MAX_NESTING + 1];
    unsigned members[CONFIG_MAX_NESTING + 1];
    ConfigToken last;
    size_t comma_at;
} ScannedText;

/* One file, on its way into `out`. */
typedef struct {
    ScannedText *out;
    const char *file;
    const char *at;
    unsigned line;
    unsigned first_long_string; /* the line of the first string that spans lines: the likely stray quote */
} ConfigScanner;

/* Whether the next token is white space or a comment. */
bool scanner_is_at_blank(const ConfigScanner *scanner);

/* Passes the next token on. It knows nothing of @include. */
MUST_CHECK bool scanner_take_token(ConfigScanner *scanner, GError **error);

/* Moves on to `end`. Without `keep`, only the line feeds are passed on. */
void scanner_advance(ConfigScanner *scanner, const char *end, bool keep);

/* Sets "FILE:LINE: message", and returns false. */
bool scanner_refuse(const ConfigScanner *scanner, unsigned line, const char *message, GError **error);
