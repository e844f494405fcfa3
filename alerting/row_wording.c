#include "alerting/row_wording.h"

#include "alerting/phrases.h"
#include "alerting/quality.h"
#include "common/format.h"

/* 1,234,567; NULL for a count that is not known. */
static char *count_words(int64_t count)
{
    return count < 0 ? NULL : g_strdup(show_count(count).text);
}

static void append_count(GString *list, Language language, Phrase phrase, int64_t count)
{
    if (count <= 0)
        return;
    if (list->len > 0)
        phrase_append(list, language, SAY_COMMA, NULL, NULL);
    phrase_append(list, language, phrase, show_count(count).text, NULL);
}

static void append_differing(GString *figures, const TableResult *result, Language language)
{
    static const Phrase kinds[ROW_KINDS] = {SAY_MISSING, SAY_EXTRA, SAY_CHANGED};
    const RowCounts *rows = &result->rows;
    g_autoptr(GString) counts = g_string_new(NULL);
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++)
        append_count(counts, language, kinds[kind], rows->kind[kind]);
    if (counts->len == 0)
        return;
    g_autoptr(GString) excused = g_string_new(NULL);
    append_count(excused, language, SAY_IN_FLIGHT, rows->in_flight);
    append_count(excused, language, SAY_WAIVED, row_counts_excused(rows) - MAX(rows->in_flight, 0));

    g_string_append(figures, " (");
    if (result->lower_bounds)
        phrase_append(figures, language, SAY_AT_LEAST, NULL, NULL);
    g_string_append(figures, counts->str);
    if (excused->len > 0)
        phrase_append(figures, language, SAY_OF_THEM, NULL, NULL);
    g_string_append(figures, excused->str);
    if (result->lower_bounds)
        phrase_append(figures, language, SAY_PARTLY_READ, NULL, NULL);
    g_string_append_c(figures, ')');
}

char *row_wording_figures(const TableResult *result, Language language)
{
    g_autofree char *source = count_words(result->rows.side[SOURCE]);
    g_autofree char *target = count_words(result->rows.side[TARGET]);
    if (!source && !target)
        return NULL;
    if (result_is_rules_only(result))
        return phrase_text(language, SAY_TARGET, target, NULL);
    GString *figures = g_string_new(NULL);
    phrase_append(figures, language, SAY_SIDES, source, target);
    append_differing(figures, result, language);
    g_autofree char *share = g_strdup_printf("%.3g%%", result->sampled * 100);
    if (result->sampled < 1)
        phrase_append(figures, language, SAY_SAMPLE, share, NULL);
    return g_string_free(figures, FALSE);
}
