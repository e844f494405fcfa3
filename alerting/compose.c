#include "alerting/compose.h"

#include "alerting/advice.h"
#include "alerting/console_links.h"
#include "alerting/grouping.h"
#include "alerting/late_wording.h"
#include "common/text.h"

#include <string.h>

enum { LINE_FEED_COST = 2, MORE_LINE_COST = 40, MAX_BUTTONS = 4 };
typedef enum { RANK_CRITICAL, RANK_WARNING, RANK_ONGOING, RANK_STOOD_DOWN, RANK_RECOVERED, RANKS } Rank;

/* Lines, with the room that is left for more. */
typedef struct {
    GString *text;
    size_t room;
    const TextLimits *limits;
} BoundedText;

static BoundedText bounded_text_new(const TextLimits *limits, size_t room)
{
    return (BoundedText){.text = g_string_new(NULL), .room = room, .limits = limits};
}

static void bounded_text_clear(BoundedText *block)
{
    g_string_free(block->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BoundedText, bounded_text_clear)

static char *escape_with(char *(*escape)(const char *), const char *text)
{
    return escape ? escape(text) : g_strdup(text);
}

static bool bounded_text_add_escaped(BoundedText *block, const char *escaped)
{
    g_autofree char *sent = text_json_escape(escaped);
    const size_t cost = strlen(sent) + LINE_FEED_COST;
    if (cost > block->room)
        return false;
    block->room -= cost;
    g_string_append_printf(block->text, "%s\n", escaped);
    return true;
}

static bool bounded_text_add(BoundedText *block, const char *line)
{
    g_autofree char *escaped = escape_with(block->limits->escape, line);
    return bounded_text_add_escaped(block, escaped);
}

/* A link is never cut short. False if any is left out. */
static bool bounded_text_add_links(BoundedText *block, const GPtrArray *links)
{
    bool all = true;
    for (guint i = 0; i < links->len; i++) {
        const Field *link = links->pdata[i];
        g_autofree char *label = escape_with(block->limits->escape, link->name);
        g_autofree char *url = escape_with(block->limits->escape_url, link->value);
        g_autofree char *line = g_strconcat(label, ": ", url, NULL);
        all = bounded_text_add_escaped(block, line) && all;
    }
    return all;
}

/* Returns how many fitted. */
static guint bounded_text_add_lines(BoundedText *block, const GPtrArray *lines)
{
    guint added = 0;
    while (added < lines->len && bounded_text_add(block, lines->pdata[added]))
        added++;
    return added;
}

static char *bounded_text_string(const BoundedText *block)
{
    return g_strchomp(g_strdup(block->text->str));
}

static Rank rank_of(const Alert *alert)
{
    if (alert_is_ongoing(alert))
        return RANK_ONGOING;
    if (alert_is_firing(alert))
        return alert_is_urgent(alert) ? RANK_CRITICAL : RANK_WARNING;
    return alert->resolution == RESOLUTION_RECOVERED ? RANK_RECOVERED : RANK_STOOD_DOWN;
}

/* Each incident's latest alert, worst first and otherwise in order. They are borrowed. */
static GPtrArray *latest_worst_first(const Message *message)
{
    const GPtrArray *alerts = message->alerts;
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < alerts->len; i++) {
        Alert *alert = alerts->pdata[i];
        if (alert->incident)
            g_hash_table_insert(latest, alert->incident, alert);
    }
    GPtrArray *chosen = g_ptr_array_new();
    for (Rank rank = 0; rank < RANKS; rank++) {
        for (guint i = 0; i < alerts->len; i++) {
            Alert *alert = alerts->pdata[i];
            if (rank_of(alert) == rank && (!alert->incident || g_hash_table_lookup(latest, alert->incident) == alert))
                g_ptr_array_add(chosen, alert);
        }
    }
    return chosen;
}

/* The console's link goes first, since those that do not fit are left out from the end. Takes `url`, which may be NULL.
 */
static void add_console_link(GPtrArray *links, Language language, char *url)
{
    g_autofree char *label = phrase_text(language, SAY_CONSOLE, NULL, NULL);
    if (url) {
        fields_add(links, label, url);
        g_ptr_array_insert(links, 0, g_ptr_array_steal_index(links, links->len - 1));
    }
    g_free(url);
}

/* Many late syncs are worded once, where the worst of them stands. `counts` gets the number of each rank. */
static GPtrArray *wordings_worst_first(const Message *message, Language language, guint counts[RANKS])
{
    g_autoptr(GPtrArray) alerts = latest_worst_first(message);
    g_autoptr(GPtrArray) late = g_ptr_array_new();
    for (guint i = 0; i < alerts->len; i++)
        if (alert_is_late_sync(alerts->pdata[i]))
            g_ptr_array_add(late, alerts->pdata[i]);
    GPtrArray *wordings = g_ptr_array_new_with_free_func((GDestroyNotify)wording_free);
    for (guint i = 0; i < alerts->len; i++) {
        const Alert *alert = alerts->pdata[i];
        const bool among_many = late->len >= MANY_LATE_SYNCS && alert_is_late_sync(alert);
        if (among_many && alert != late->pdata[0])
            continue;
        Wording *wording = among_many ? late_wording_new(late, language, message->config_path)
                                      : wording_new(alert, language, message->config_path);
        add_console_link(wording->links, language,
                         among_many ? console_link_incidents(message->console_url)
                                    : console_link_alert(message->console_url, alert));
        g_ptr_array_add(wordings, wording);
        counts[rank_of(alert)]++;
    }
    return wordings;
}

Wording *compose_wording(const Message *message, Language language)
{
    return message->alerts->len > 1 ? late_wording_new(message->alerts, language, message->config_path)
                                    : wording_new(message_first(message), language, message->config_path);
}

static char *group_headline(Language language, const guint counts[RANKS])
{
    static const Phrase phrases[RANKS] = {SAY_COUNT_CRITICAL, SAY_COUNT_WARNING, SAY_COUNT_ONGOING,
                                          SAY_COUNT_STOOD_DOWN, SAY_COUNT_RECOVERED};
    GString *line = g_string_new(NULL);
    for (Rank rank = 0; rank < RANKS; rank++) {
        if (counts[rank] == 0)
            continue;
        g_autofree char *count = g_strdup_printf("%u", counts[rank]);
        if (line->len > 0)
            phrase_append(line, language, SAY_COMMA, NULL, NULL);
        phrase_append(line, language, phrases[rank], count, NULL);
    }
    return g_string_free(line, FALSE);
}

/* As many of `lines` as leave room for `closing`, then the number of those left out, then `closing` and any `links`. */
static char *fit(const BoundedText *title, Language language, const GPtrArray *lines, const GPtrArray *closing,
                 const GPtrArray *links)
{
    g_auto(BoundedText) end = bounded_text_new(title->limits, title->room - MORE_LINE_COST);
    bounded_text_add_lines(&end, closing);
    const size_t kept_for_lines = end.room / 3;
    end.room -= kept_for_lines;
    bounded_text_add_links(&end, links);
    end.room += kept_for_lines;
    g_auto(BoundedText) block = bounded_text_new(title->limits, end.room);
    const guint left_out = lines->len - bounded_text_add_lines(&block, lines);
    if (left_out > 0) {
        g_autofree char *count = g_strdup_printf("%u", left_out);
        phrase_append(block.text, language, SAY_MORE, count, NULL);
        g_string_append_c(block.text, '\n');
    }
    g_string_append(block.text, end.text->str);
    return bounded_text_string(&block);
}

/* NULL if they do not all fit. */
static char *write_in_full(const BoundedText *title, const GPtrArray *wordings)
{
    g_auto(BoundedText) block = bounded_text_new(title->limits, title->room);
    for (guint i = 0; i < wordings->len; i++) {
        const Wording *wording = wordings->pdata[i];
        if (i > 0 && !bounded_text_add(&block, ""))
            return NULL;
        if (!bounded_text_add(&block, wording->headline))
            return NULL;
        if (bounded_text_add_lines(&block, wording->details) < wording->details->len)
            return NULL;
        if (bounded_text_add_lines(&block, wording->closing) < wording->closing->len)
            return NULL;
        if (!bounded_text_add_links(&block, wording->links))
            return NULL;
    }
    return bounded_text_string(&block);
}

/* Each summary with its tables and links. NULL if they do not all fit. */
static char *write_in_brief(const BoundedText *title, const GPtrArray *wordings, const char *closing)
{
    g_auto(BoundedText) block = bounded_text_new(title->limits, title->room);
    for (guint i = 0; i < wordings->len; i++) {
        const Wording *wording = wordings->pdata[i];
        if (!bounded_text_add(&block, wording->summary))
            return NULL;
        if (wording->tables && !bounded_text_add(&block, wording->tables))
            return NULL;
        if (!bounded_text_add_links(&block, wording->links))
            return NULL;
    }
    return bounded_text_add(&block, closing) ? bounded_text_string(&block) : NULL;
}

static char *write_group(const BoundedText *title, Language language, const GPtrArray *wordings, const Message *message)
{
    char *body = wordings->len <= title->limits->max_in_full ? write_in_full(title, wordings) : NULL;
    if (body)
        return body;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < wordings->len; i++)
        g_ptr_array_add(lines, ((const Wording *)wordings->pdata[i])->summary);
    g_autofree char *command = advice_list_command(message->config_path);
    g_autoptr(GPtrArray) closing = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(closing, phrase_text(language, SAY_ALL_OF_THEM, command, NULL));
    body = write_in_brief(title, wordings, closing->pdata[0]);
    g_autoptr(GPtrArray) links = fields_new();
    add_console_link(links, language, console_link_incidents(message->console_url));
    return body ? body : fit(title, language, lines, closing, links);
}

static const char *without_scheme(const char *url)
{
    const char *end = strstr(url, "://");
    return end ? end + strlen("://") : url;
}

/* In a group, a label alone would not say whose link it is, so the URL stands for it. */
static GPtrArray *first_links(const GPtrArray *wordings)
{
    GPtrArray *links = fields_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < wordings->len; i++) {
        const GPtrArray *own = ((const Wording *)wordings->pdata[i])->links;
        for (guint j = 0; j < own->len && links->len < MAX_BUTTONS; j++) {
            const Field *link = own->pdata[j];
            g_autofree char *label =
                text_line(wordings->len > 1 ? without_scheme(link->value) : link->name, WORDING_NAME_BYTES);
            if (g_hash_table_add(seen, link->value))
                fields_add(links, label, link->value);
        }
    }
    return links;
}

/* Escaping can make a headline several times longer, so it is cut until it takes at most half of the room. */
static BoundedText write_title(const TextLimits *limits, const char *headline)
{
    const size_t half = limits->max_bytes / 2;
    BoundedText block = bounded_text_new(limits, half);
    g_autofree char *whole = g_strconcat("odsrecon ", headline, NULL);
    for (size_t bytes = strlen(whole); block.text->len == 0; bytes -= bytes / 4) {
        g_autofree char *line = text_line(whole, bytes);
        bounded_text_add(&block, line);
    }
    block.room += half;
    return block;
}

ComposedText *compose_text(const Message *message, Language language, TextLimits limits)
{
    guint counts[RANKS] = {0};
    g_autoptr(GPtrArray) wordings = wordings_worst_first(message, language, counts);
    const bool is_single = wordings->len == 1;
    const Wording *only = is_single ? wordings->pdata[0] : NULL;
    g_autofree char *headline = is_single ? g_strdup(only->headline) : group_headline(language, counts);
    g_auto(BoundedText) title = write_title(&limits, headline);

    ComposedText *composed = g_new0(ComposedText, 1);
    composed->title = bounded_text_string(&title);
    composed->body = is_single ? fit(&title, language, only->details, only->closing, only->links)
                               : write_group(&title, language, wordings, message);
    composed->headline = is_single ? g_strdup(only->headline) : NULL;
    composed->links = first_links(wordings);
    return composed;
}

void composed_text_free(ComposedText *composed)
{
    if (!composed)
        return;
    g_free(composed->title);
    g_free(composed->body);
    g_free(composed->headline);
    g_ptr_array_unref(composed->links);
    g_free(composed);
}

char *compose_plain_text(const Message *message, Language language, TextLimits limits)
{
    ComposedText *composed = compose_text(message, language, limits);
    char *text = g_strconcat(composed->title, "\n", composed->body, NULL);
    composed_text_free(composed);
    return g_strchomp(text);
}
