#include "service/config/scanner.h"

#include <string.h>

bool scanner_refuse(const ConfigScanner *scanner, unsigned line, const char *message, GError **error)
{
    return FAIL(error, ERROR_USAGE, "%s:%u: %s", scanner->file, line, message);
}

void scanner_advance(ConfigScanner *scanner, const char *end, bool keep)
{
    for (; scanner->at < end; scanner->at++) {
        bool newline = *scanner->at == '\n';
        if (keep || newline)
            g_string_append_c(scanner->out->text, *scanner->at);
        scanner->line += newline;
        scanner->out->line += newline;
    }
}

static bool skip_block_comment(ConfigScanner *scanner, GError **error)
{
    const char *end = scanner->at + 2;
    while (*end && !(end[0] == '*' && end[1] == '/'))
        end++;
    if (!*end)
        return scanner_refuse(scanner, scanner->line, "this /* comment is never closed", error);
    g_string_append_c(scanner->out->text, ' ');
    scanner_advance(scanner, end + 2, false);
    return true;
}

static bool is_unsupported_escape(const char *escape)
{
    bool unicode = escape[1] == 'u' && g_ascii_isxdigit(escape[2]) && g_ascii_isxdigit(escape[3]) &&
                   g_ascii_isxdigit(escape[4]) && g_ascii_isxdigit(escape[5]);
    return unicode || g_ascii_strncasecmp(escape, "\\x00", 4) == 0;
}

/* libconfig joins neighbouring strings, which is only ever meant outside a list. */
static bool begin_value(ConfigScanner *scanner, ConfigToken token, GError **error)
{
    ScannedText *out = scanner->out;
    bool follows_value = out->last == TOKEN_STRING || out->last == TOKEN_NUMBER;
    bool continues = token == TOKEN_STRING && out->last == TOKEN_STRING && out->brackets[out->depth] == '{';
    out->last = token;
    if (!follows_value || continues)
        return true;
    return scanner_refuse(scanner, scanner->line, "two values stand side by side: is a comma or a quote missing?",
                          error);
}

static bool scan_string(ConfigScanner *scanner, GError **error)
{
    const char *end = scanner->at + 1;
    for (; *end && *end != '"'; end++) {
        if (*end == '\n' && !scanner->first_long_string)
            scanner->first_long_string = scanner->line;
        if (*end != '\\' || !end[1])
            continue;
        if (is_unsupported_escape(end))
            return scanner_refuse(
                scanner, scanner->line,
                "\\u and \\x00 escapes are not read: write the character itself, or \\\\ for a backslash", error);
        end++;
    }
    if (!*end)
        return scanner_refuse(scanner, scanner->first_long_string, "a quote on this line is never closed", error);
    if (!g_utf8_validate(scanner->at, end - scanner->at, NULL))
        return scanner_refuse(scanner, scanner->line, "this text is not UTF-8: save the file as UTF-8", error);
    if (!begin_value(scanner, TOKEN_STRING, error))
        return false;
    scanner_advance(scanner, end + 1, true);
    return true;
}

/* Quoted, because libconfig wraps large integers and rounds decimals. */
static bool scan_number(ConfigScanner *scanner, GError **error)
{
    const char *end = scanner->at;
    while (g_ascii_isalnum(*end) || *end == '.' || *end == '+' || *end == '-')
        end++;
    const char *digits_end = end;
    while (digits_end[-1] == 'L')
        digits_end--;
    if (!begin_value(scanner, TOKEN_NUMBER, error))
        return false;
    g_string_append_printf(scanner->out->text, "\"%.*s\"", (int)(digits_end - scanner->at), scanner->at);
    scanner->at = end;
    return true;
}

static bool scan_punctuation(ConfigScanner *scanner, GError **error)
{
    ScannedText *out = scanner->out;
    char mark = *scanner->at;
    if (mark == '\'' || (mark & 0x80))
        return scanner_refuse(scanner, scanner->first_long_string ? scanner->first_long_string : scanner->line,
                              "text goes in plain double quotes, and names and punctuation are ASCII", error);
    if (strchr("{([", mark)) {
        if (out->depth == CONFIG_MAX_NESTING)
            return FAIL(error, ERROR_USAGE, "%s:%u: brackets are nested past the limit of %d", scanner->file,
                        scanner->line, CONFIG_MAX_NESTING);
        out->brackets[++out->depth] = mark;
        out->members[out->depth] = 0;
    } else if (strchr("})]", mark) && out->depth > 0) {
        out->depth--;
        if (out->last == TOKEN_COMMA)
            out->text->str[out->comma_at] = ' ';
    } else if (strchr("=:", mark) && ++out->members[out->depth] > CONFIG_MAX_GROUP_SIZE) {
        return FAIL(error, ERROR_USAGE, "%s:%u: this group has more settings than the limit of %d", scanner->file,
                    scanner->line, CONFIG_MAX_GROUP_SIZE);
    }
    out->last = mark == ',' ? TOKEN_COMMA : TOKEN_OTHER;
    out->comma_at = out->text->len;
    scanner_advance(scanner, scanner->at + 1, true);
    return true;
}

bool scanner_is_at_blank(const ConfigScanner *scanner)
{
    const char *at = scanner->at;
    return g_ascii_isspace(*at) || *at == '#' || (at[0] == '/' && (at[1] == '/' || at[1] == '*'));
}

bool scanner_take_token(ConfigScanner *scanner, GError **error)
{
    const char *at = scanner->at;
    if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
        scanner->at = strchrnul(at, '\n');
    } else if (at[0] == '/' && at[1] == '*') {
        return skip_block_comment(scanner, error);
    } else if (*at == '"') {
        return scan_string(scanner, error);
    } else if (g_ascii_isdigit(*at) || *at == '.' || *at == '+' || *at == '-') {
        return scan_number(scanner, error);
    } else if (g_ascii_isalpha(*at)) {
        while (g_ascii_isalnum(*at) || *at == '_' || *at == '-' || *at == '*')
            at++;
        scanner->out->last = TOKEN_OTHER;
        scanner_advance(scanner, at, true);
    } else if (g_ascii_isspace(*at)) {
        scanner_advance(scanner, at + 1, true);
    } else {
        return scan_punctuation(scanner, error);
    }
    return true;
}
