#include "alerting/waiver_wording.h"

#include "common/text.h"
#include "common/units.h"

/* With their commands, so many fit the smallest message of any channel. */
enum { NAMED_WAIVERS = 5 };

static char *subject_in(Language language, const Waiver *waiver)
{
    if (language != LANGUAGE_ZH)
        return waiver_subject(waiver);
    if (waiver->kind == WAIVER_KEY)
        return g_strdup_printf("按 %s 指定的一行", waiver->name);
    return g_strdup_printf("%s %s ", waiver->kind == WAIVER_COLUMN ? "列" : "规则", waiver->name);
}

static void append_word(GString *text, const char *before, const char *word)
{
    g_string_append(text, before);
    text_append_shell_word(text, word);
}

/* A key is a row's value, so the command only leads to it. */
static void append_renewal(GString *text, const Waiver *waiver, const char *config_path)
{
    g_string_append(text, "odsrecon waive");
    if (config_path)
        append_word(text, " -c ", config_path);
    if (waiver->kind == WAIVER_KEY) {
        g_string_append(text, " --list");
    } else {
        append_word(text, waiver->kind == WAIVER_COLUMN ? " --column " : " --rule ", waiver->name);
        append_word(text, " --for 30d --reason ", waiver->reason);
    }
    append_word(text, *waiver->table == '-' ? " -- " : " ", waiver->table);
}

static void append_waiver(GString *text, const TableSpec *table, const Waiver *waiver, Language language,
                          const char *config_path)
{
    g_autofree char *subject = subject_in(language, waiver);
    g_autofree char *end = instant_local_text(waiver->ends_at, table->timezone);
    if (language == LANGUAGE_ZH)
        g_string_append_printf(text, "%s的豁免将于 %.16s 到期（%s：%s）。\n续期：", subject, end, waiver->created_by,
                               waiver->reason);
    else
        g_string_append_printf(text, "The waiver of %s ends at %.16s (%s: %s).\nTo renew it: ", subject, end,
                               waiver->created_by, waiver->reason);
    append_renewal(text, waiver, config_path);
    g_string_append_c(text, '\n');
}

Alert *waiver_ending_alert(const TableSpec *table, const GPtrArray *waivers, Language language, const char *config_path,
                           int64_t now)
{
    const bool zh = language == LANGUAGE_ZH;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(waivers->len, NAMED_WAIVERS); i++)
        append_waiver(text, table, waivers->pdata[i], language, config_path);
    if (waivers->len > NAMED_WAIVERS)
        g_string_append_printf(text, zh ? "另有 %u 项。\n" : "And %u more.\n", waivers->len - NAMED_WAIVERS);
    g_string_append(text, zh ? "到期后，仍存在的差异将重新告警，并可能关闭门禁。"
                             : "What still differs then is graded again: it may alert, and close the gate.");

    TableResult *result = result_new(table, NULL);
    g_autofree char *title =
        zh ? g_strdup_printf("%s：豁免即将到期", result->table)
           : g_strdup_printf("%s: %s soon", result->table, waivers->len == 1 ? "a waiver ends" : "waivers end");
    Alert *alert = alert_new(EVENT_TEXT, title, now);
    alert->text = g_utf8_make_valid(text->str, -1);
    alert->owner = g_strdup(result->owner);
    g_ptr_array_add(alert->results, result);
    return alert;
}
