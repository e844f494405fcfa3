#include "checks/model/read_errors.h"

#include <string.h>

#define MARK "\\b(?:reading|hashing) [^.\\s]+\\.(?>.*?: )"

/* Our own words, which no row comes into. One that is missing here is only withheld without need. */
#define HARMLESS                                                                                                       \
    "interrupted$|the query was cancelled after [0-9.]+ s|the query failed, and the server's message is withheld"      \
    "|connection '[^']+': |cannot keep rows in /"

bool read_error_mark(GError **error, ReadKind kind, const char *relation)
{
    return FAIL_WITHIN(error, kind == READ_CHECKSUMS ? "hashing %s: " : "reading %s: ", relation);
}

static const GRegex *pattern(void)
{
    static GRegex *compiled;
    if (g_once_init_enter(&compiled))
        g_once_init_leave(&compiled, g_regex_new(MARK "(?!" HARMLESS ")", G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL));
    return compiled;
}

char *read_error_withhold(const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!strstr(text, ": ") || !g_regex_match(pattern(), text, 0, &match))
        return NULL;
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    g_autofree char *start = g_strndup(text, (size_t)end);
    return g_strconcat(start, "the message may quote a row, so it is shown only to users with row_values", NULL);
}
