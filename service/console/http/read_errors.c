#include "service/console/http/read_errors.h"

#include <glib.h>
#include <string.h>

#define READING "(?:^|[:;,] )(?:reading|hashing) [^.\\n]+\\..*?: "

/* Our own words, which no row comes into. */
#define HARMLESS                                                                                                       \
    "interrupted$|the query was cancelled after [0-9.]+ s|the query failed, and the server's message is withheld"      \
    "|connection '[^']+': |cannot keep rows in /"

static const GRegex *pattern(void)
{
    static GRegex *compiled;
    if (g_once_init_enter(&compiled))
        g_once_init_leave(&compiled, g_regex_new(READING "(" HARMLESS ")?", G_REGEX_RAW, 0, NULL));
    return compiled;
}

char *read_error_withhold(const char *text)
{
    if (!strstr(text, ": "))
        return NULL;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern(), text, 0, &match) || g_match_info_get_match_count(match) > 1)
        return NULL;
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    g_autofree char *start = g_strndup(text, (size_t)end);
    return g_strconcat(start, "the message may quote a row, so it is shown only to users with row_values", NULL);
}
