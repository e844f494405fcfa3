#include "alerting/table_wording.h"

#include "alerting/phrases.h"
#include "alerting/quality.h"
#include "common/text.h"
#include "common/translate.h"

enum { LABEL_BYTES = 100, RELATION_BYTES = 200, SHOWN_LINKS = 5 };

char *table_wording_relations(const TableResult *result, Language language)
{
    g_autofree char *source =
        translate_phrase(language, "relation", result_is_rules_only(result) ? NULL : result->relation[SOURCE]);
    g_autofree char *target = translate_phrase(language, "relation", result->relation[TARGET]);
    if (!source || !target)
        return source || target ? text_line(source ? source : target, RELATION_BYTES) : NULL;
    g_autofree char *from = text_line(source, RELATION_BYTES);
    g_autofree char *to = text_line(target, RELATION_BYTES);
    return g_strconcat(from, " → ", to, NULL);
}

static const char *link_of(const TableResult *result, Phrase kind)
{
    return kind == SAY_RUNBOOK ? result->runbook : result->job_url;
}

static void add_links(GPtrArray *links, const GPtrArray *results, Phrase kind, Language language)
{
    bool shared = true;
    for (guint i = 1; i < results->len; i++)
        shared = shared && g_strcmp0(link_of(results->pdata[i], kind), link_of(results->pdata[0], kind)) == 0;
    g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->len && g_hash_table_size(shown) < SHOWN_LINKS; i++) {
        const TableResult *result = results->pdata[i];
        const char *url = link_of(result, kind);
        if (!url || !g_hash_table_add(shown, (char *)url))
            continue;
        g_autofree char *name = phrase_text(language, kind, NULL, NULL);
        g_autofree char *named = phrase_text(language, SAY_LINK_OF, name, result->table);
        g_autofree char *label = text_line(shared ? name : named, LABEL_BYTES);
        fields_add(links, label, url);
    }
}

GPtrArray *table_wording_links(const GPtrArray *results, Language language)
{
    GPtrArray *links = fields_new();
    add_links(links, results, SAY_RUNBOOK, language);
    add_links(links, results, SAY_JOB, language);
    return links;
}
