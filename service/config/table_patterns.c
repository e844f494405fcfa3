#include "service/config/table_patterns.h"

char **table_patterns_parse(char *const *values, GError **error)
{
    g_autofree char *joined = g_strjoinv(",", (char **)values);
    if (!*joined || !g_utf8_validate(joined, -1, NULL)) {
        error_set(error, ERROR_USAGE, "--tables: write ids or globs, such as orders,dim_*");
        return NULL;
    }
    char **patterns = g_strsplit(joined, ",", -1);
    for (char **pattern = patterns; *pattern; pattern++)
        g_strstrip(*pattern);
    return patterns;
}
