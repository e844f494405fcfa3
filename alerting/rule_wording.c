#include "alerting/rule_wording.h"

#include "alerting/phrases.h"
#include "common/format.h"
#include "common/text.h"
#include "common/translate.h"

enum { NAME_BYTES = 100 };

char *rule_wording_subject(const GPtrArray *broken, Language language)
{
    if (broken->len > 1)
        return phrase_text(language, SAY_RULES, show_count(broken->len).text, NULL);
    g_autofree char *name = text_line(((const RuleResult *)broken->pdata[0])->name, NAME_BYTES);
    return phrase_text(language, SAY_RULE, name, NULL);
}

/* Only some kinds count rows that fail: `rows` counts those that are short or over, and `fresh` counts nothing. */
static char *what_fails(const RuleResult *rule, Language language)
{
    const Shown failing = show_count(rule->failing);
    if (rule->kind == RULE_FRESH)
        return phrase_text(language, SAY_NO_FRESH_ROW, NULL, NULL);
    if (rule->kind == RULE_ROWS)
        return phrase_text(language, SAY_ROW_COUNT_OFF, show_count(rule->rows).text, failing.text);
    if (rule->rows <= 0)
        return phrase_text(language, SAY_FAILING_ROWS, failing.text, NULL);
    return phrase_text(language, SAY_FAILING_SHARE, failing.text,
                       show_share((double)rule->failing, (double)rule->rows).text);
}

char *rule_wording_line(const RuleResult *rule, Language language)
{
    if (rule->message)
        return translate(language, rule->message);
    g_autofree char *name = text_line(rule->name, NAME_BYTES);
    g_autofree char *what = what_fails(rule, language);
    GString *line = g_string_new(NULL);
    phrase_append(line, language, SAY_RULE_BROKEN, name, what);
    if (rule->origin != ORIGIN_UNKNOWN)
        phrase_append(line, language, rule->origin == ORIGIN_SOURCE ? SAY_SOURCE_FAULT : SAY_SYNC_FAULT, NULL, NULL);
    return g_string_free(line, FALSE);
}
