#include "service/setup/datax/fixed_dates.h"

#include "service/setup/datax/job_variables.h"

/* Later years stand for "never". */
#define DATE "(?<=')(20[0-4]\\d)([-/]?)([01]\\d)\\2([0-3]\\d)(?=['% T])"
#define EQUALS_A_DATE "(?:[^<>!]=|like)\\s*(?:\\w+ ?\\(?)?'20[0-4]\\d"

/* 0 if there is no such day. */
static guint32 day_number(const GMatchInfo *match)
{
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    const GDateYear year = (GDateYear)g_ascii_strtoull(parts[1], NULL, 10);
    const GDateMonth month = (GDateMonth)g_ascii_strtoull(parts[3], NULL, 10);
    const GDateDay day = (GDateDay)g_ascii_strtoull(parts[4], NULL, 10);
    if (!g_date_valid_dmy(day, month, year))
        return 0;
    g_autoptr(GDate) date = g_date_new_dmy(day, month, year);
    return g_date_get_julian(date);
}

static gboolean append_variable(const GMatchInfo *match, GString *out, void *first_day)
{
    g_autofree char *separator = g_match_info_fetch(match, 2);
    g_string_append_printf(out, "${yyyy%smm%sdd%s}", separator, separator,
                           day_number(match) == *(guint32 *)first_day ? "" : "+1");
    return false;
}

char *fixed_dates_to_variables(const char *sql)
{
    if (!strstr(sql, "'20") || job_variable_find(sql))
        return NULL;
    g_autoptr(GRegex) date = g_regex_new(DATE, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    guint32 first = G_MAXUINT32, last = 0, count = 0;
    for (g_regex_match(date, sql, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL), count++) {
        const guint32 day = day_number(match);
        first = MIN(first, day);
        last = MAX(last, day);
    }
    if (count == 0 || first == 0 || last - first > 1)
        return NULL;
    const bool has_both_ends = count > 1 && (strchr(sql, '<') || strcasestr(sql, "between"));
    if (!has_both_ends && !g_regex_match_simple(EQUALS_A_DATE, sql, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return NULL;
    return g_regex_replace_eval(date, sql, -1, 0, 0, append_variable, &first, NULL);
}
