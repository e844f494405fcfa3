/*
 * Each atom (a character, an escape, a class or a dot) is tried on every plain character, and written as the list of
 * those that it matches. So nothing rests on what a server means by \w, a range or a letter's case. The plain
 * characters are printable ASCII, less those that some server treats specially in a list: [ ] \ ^ and &.
 */
#include "checks/rules/portable_pattern.h"

#include "checks/rules/pattern.h"

#include <stdint.h>

enum { LONGEST_TEXT = 128, MAX_REPEATS = 255, MAX_PATHS = 1 << 23 };

/* A list that starts with a digit or a letter, and ends with any hyphen, means nothing else to any server. */
static const char plain_characters[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                       " !\"#%'()*+,./;<>?@_`{|}~$:=-";

typedef struct {
    const char *at;
    GString *out;
    double paths; /* that a backtracking server may have to try, at most */
} Rewriter;

/* The length of the match at the start of `text`, or 0. */
static size_t token_length(const char *regex, const char *text)
{
    g_autoptr(GRegex) token = g_regex_new(regex, G_REGEX_ANCHORED, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (g_regex_match(token, text, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return (size_t)end;
}

static bool rewrite_atom(Rewriter *rewriter)
{
    const size_t length = token_length("\\[\\^?\\]?(?:\\[:\\^?[a-z]+:\\]|\\\\[^QEc]|[^]\\\\])*\\]|"
                                       "\\\\[dDwWsS\\W_]|[^\\\\[()|^$?*+{]",
                                       rewriter->at);
    g_autofree char *alone = g_strdup_printf("^%.*s$", (int)length, rewriter->at);
    g_autoptr(TextPattern) atom = length > 0 ? text_pattern_new(alone, NULL) : NULL;
    g_autoptr(GString) list = g_string_new(NULL);
    for (const char *character = plain_characters; atom != NULL && *character != '\0'; character++) {
        bool found = false;
        if (text_pattern_search(atom, character, 1, &found, NULL) && found)
            g_string_append_c(list, *character);
    }
    rewriter->at += length;
    g_string_append_printf(rewriter->out, list->len == 1 && g_ascii_isalnum(*list->str) ? "%s" : "[%s]", list->str);
    return list->len > 0;
}

/* A group may only be optional. */
static bool rewrite_repeat(Rewriter *rewriter, bool of_group)
{
    const char *repeat = rewriter->at;
    const size_t length = token_length("[?*+]|\\{\\d{1,3}(,\\d{0,3})?\\}", repeat);
    if (length == 0)
        return true;
    uint64_t least = *repeat == '+';
    uint64_t most = *repeat == '?' ? 1 : LONGEST_TEXT;
    if (*repeat == '{') {
        char *end = NULL;
        least = g_ascii_strtoull(repeat + 1, &end, 10);
        most = *end == '}' ? least : end[1] == '}' ? least + LONGEST_TEXT : g_ascii_strtoull(end + 1, NULL, 10);
    }
    rewriter->paths *= (double)MIN(most - least + 1, LONGEST_TEXT);
    rewriter->at += length;
    g_string_append_len(rewriter->out, repeat, (gssize)length);
    return most > 0 && most <= MAX_REPEATS && (!of_group || *repeat == '?');
}

static bool rewrite_alternatives(Rewriter *rewriter);

static bool rewrite_item(Rewriter *rewriter)
{
    if (*rewriter->at == '^' || *rewriter->at == '$') {
        g_string_append_c(rewriter->out, *rewriter->at++);
        return true;
    }
    if (*rewriter->at != '(')
        return rewrite_atom(rewriter) && rewrite_repeat(rewriter, false);
    rewriter->at += g_str_has_prefix(rewriter->at, "(?:") ? strlen("(?:") : 1;
    g_string_append_c(rewriter->out, '(');
    if (!rewrite_alternatives(rewriter) || *rewriter->at != ')')
        return false;
    g_string_append_c(rewriter->out, *rewriter->at++);
    return rewrite_repeat(rewriter, true);
}

/* Not every server takes an alternative that is empty. */
static bool rewrite_alternatives(Rewriter *rewriter)
{
    const double paths_before = rewriter->paths;
    double paths = 0;
    for (;;) {
        rewriter->paths = 1;
        do {
            if (!rewrite_item(rewriter))
                return false;
        } while (strchr("|)", *rewriter->at) == NULL);
        paths += rewriter->paths;
        if (*rewriter->at != '|')
            break;
        g_string_append_c(rewriter->out, *rewriter->at++);
    }
    rewriter->paths = paths_before * paths;
    return true;
}

char *portable_pattern(const char *pattern)
{
    g_autoptr(GString) out = g_string_new(NULL);
    Rewriter rewriter = {.at = pattern, .out = out, .paths = *pattern == '^' ? 1 : LONGEST_TEXT};
    if (!rewrite_alternatives(&rewriter) || *rewriter.at != '\0' || rewriter.paths > MAX_PATHS)
        return NULL;
    return g_strdup(out->str);
}
