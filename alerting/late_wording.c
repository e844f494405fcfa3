#include "alerting/late_wording.h"

#include "alerting/advice.h"
#include "alerting/phrases.h"
#include "alerting/table_wording.h"
#include "common/format.h"
#include "common/text.h"
#include "common/translate.h"

enum { SHOWN_NAMES = 8 };

bool alert_is_late_sync(const Alert *alert)
{
    return alert->problem == PROBLEM_SYNC_LATE && alert_is_firing(alert) && alert_result(alert);
}

/* The first few distinct ones, in order. */
static char *list_names(const GPtrArray *names)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < names->len && g_hash_table_size(seen) <= SHOWN_NAMES; i++) {
        if (!names->pdata[i] || !g_hash_table_add(seen, names->pdata[i]))
            continue;
        g_autofree char *name = text_line(names->pdata[i], WORDING_NAME_BYTES);
        g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "",
                               g_hash_table_size(seen) > SHOWN_NAMES ? "…" : name);
    }
    return g_string_free(list, FALSE);
}

static char *headline(const GPtrArray *alerts, Language language)
{
    bool urgent = false, ongoing = true, reminder = true;
    for (guint i = 0; i < alerts->len; i++) {
        const Alert *alert = alerts->pdata[i];
        urgent = urgent || alert_is_urgent(alert);
        ongoing = ongoing && alert_is_ongoing(alert);
        reminder = reminder && alert->event == EVENT_REMINDER;
    }
    GString *line = g_string_new(NULL);
    if (ongoing)
        phrase_append(line, language, SAY_ONGOING, NULL, NULL);
    phrase_append(line, language, urgent ? SAY_CRITICAL : SAY_WARNING, NULL, NULL);
    phrase_append(line, language, reminder ? SAY_SYNCS_STILL_LATE : SAY_SYNCS_LATE, show_count(alerts->len).text, NULL);
    return g_string_free(line, FALSE);
}

static char *table_line(const Alert *alert, Language language)
{
    g_autofree char *name = text_line(alert->subject, WORDING_NAME_BYTES);
    g_autofree char *relations = table_wording_relations(alert_result(alert), language);
    g_autofree char *subject = g_strjoin(" ", name, alert->partition, NULL);
    g_autofree char *line = g_strjoin(" | ", subject, relations, NULL);
    return text_line(line, WORDING_LINE_BYTES);
}

/* What happened, if it is the same for all. */
static const char *shared_detail(const GPtrArray *results)
{
    const char *detail = ((const TableResult *)results->pdata[0])->error;
    for (guint i = 1; i < results->len; i++)
        if (g_strcmp0(((const TableResult *)results->pdata[i])->error, detail) != 0)
            return NULL;
    return detail;
}

static int urgent_first(gconstpointer a, gconstpointer b)
{
    return (int)alert_is_urgent(*(const Alert *const *)b) - (int)alert_is_urgent(*(const Alert *const *)a);
}

Wording *late_wording_new(const GPtrArray *alerts, Language language, const char *config_path)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)alerts, NULL, NULL);
    g_ptr_array_sort(sorted, urgent_first);
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (guint i = 0; i < sorted->len; i++) {
        const Alert *alert = sorted->pdata[i];
        g_ptr_array_add(results, (TableResult *)alert_result(alert));
        g_ptr_array_add(tables, alert->subject);
        g_ptr_array_add(owners, alert->owner);
    }

    Wording *wording = wording_new_empty();
    wording->headline = headline(alerts, language);
    g_autofree char *table_names = list_names(tables);
    g_autofree char *summary = g_strjoin(" | ", wording->headline, table_names, NULL);
    wording->summary = text_line(summary, WORDING_LINE_BYTES);
    g_autofree char *detail = translate(language, shared_detail(results));
    if (detail)
        wording_add_line(wording->details, language, SAY_DETAIL, detail, NULL);
    for (guint i = 0; i < sorted->len; i++)
        g_ptr_array_add(wording->details, table_line(sorted->pdata[i], language));

    g_autofree char *owner_names = list_names(owners);
    if (*owner_names)
        wording_add_line(wording->closing, language, SAY_OWNER, owner_names, NULL);
    wording_add_line(wording->closing, language, SAY_LOOK_AT_SCHEDULER, NULL, NULL);
    wording->command = advice_list_command(config_path);
    wording_add_line(wording->closing, language, SAY_ALL_OF_THEM, wording->command, NULL);
    g_ptr_array_extend_and_steal(wording->links, table_wording_links(results, language));
    return wording;
}
