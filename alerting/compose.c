#include "alerting/compose.h"

#include "alerting/advice.h"
#include "alerting/phrases.h"
#include "alerting/wording.h"
#include "common/text.h"

#include <string.h>

enum { LINE_FEED_COST = 2, MORE_LINE_COST = 40 };
typedef enum { RANK_CRITICAL, RANK_WARNING, RANK_RECOVERED, RANKS } Rank;

/* Lines, with the room that is left for more. */
typedef struct {
    GString *text;
    size_t room;
    const TextLimits *limits;
} Page;

static Page page_new(const TextLimits *limits, size_t room)
{
    return (Page){.text = g_string_new(NULL), .room = room, .limits = limits};
}

static void page_clear(Page *page)
{
    g_string_free(page->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

static bool page_add(Page *page, const char *line)
{
    g_autofree char *escaped = page->limits->escape ? page->limits->escape(line) : g_strdup(line);
    g_autofree char *sent = text_json_escape(escaped);
    const size_t cost = strlen(sent) + LINE_FEED_COST;
    if (cost > page->room)
        return false;
    page->room -= cost;
    g_string_append_printf(page->text, "%s\n", escaped);
    return true;
}

/* Returns how many fitted. */
static guint page_add_lines(Page *page, const GPtrArray *lines)
{
    guint added = 0;
    while (added < lines->len && page_add(page, lines->pdata[added]))
        added++;
    return added;
}

static char *page_text(const Page *page)
{
    return g_strchomp(g_strdup(page->text->str));
}

static Rank rank_of(const Alert *alert)
{
    return !alert_is_firing(alert) ? RANK_RECOVERED : alert_is_urgent(alert) ? RANK_CRITICAL : RANK_WARNING;
}

/* Each incident's latest alert, worst first and otherwise in order. `counts` gets the number of each rank. */
static GPtrArray *word_alerts(const Message *message, Language language, guint counts[RANKS])
{
    const GPtrArray *alerts = message->alerts;
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < alerts->len; i++) {
        Alert *alert = alerts->pdata[i];
        if (alert->incident)
            g_hash_table_insert(latest, alert->incident, alert);
    }
    GPtrArray *wordings = g_ptr_array_new_with_free_func((GDestroyNotify)wording_free);
    for (Rank rank = 0; rank < RANKS; rank++) {
        for (guint i = 0; i < alerts->len; i++) {
            const Alert *alert = alerts->pdata[i];
            if (rank_of(alert) != rank || (alert->incident && g_hash_table_lookup(latest, alert->incident) != alert))
                continue;
            g_ptr_array_add(wordings, wording_new(alert, language, message->config_path));
            counts[rank]++;
        }
    }
    return wordings;
}

static char *digest_headline(Language language, const guint counts[RANKS])
{
    static const Phrase phrases[RANKS] = {SAY_COUNT_CRITICAL, SAY_COUNT_WARNING, SAY_COUNT_RECOVERED};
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

/* As many of `lines` as leave room for `closing`, then the number of those left out, then `closing`. */
static char *fit(const Page *title, Language language, const GPtrArray *lines, const GPtrArray *closing)
{
    g_auto(Page) end = page_new(title->limits, title->room - MORE_LINE_COST);
    page_add_lines(&end, closing);
    g_auto(Page) page = page_new(title->limits, end.room);
    const guint left_out = lines->len - page_add_lines(&page, lines);
    if (left_out > 0) {
        g_autofree char *count = g_strdup_printf("%u", left_out);
        phrase_append(page.text, language, SAY_MORE, count, NULL);
        g_string_append_c(page.text, '\n');
    }
    g_string_append(page.text, end.text->str);
    return page_text(&page);
}

/* NULL if they do not all fit. */
static char *write_in_full(const Page *title, const GPtrArray *wordings)
{
    g_auto(Page) page = page_new(title->limits, title->room);
    for (guint i = 0; i < wordings->len; i++) {
        const Wording *wording = wordings->pdata[i];
        if ((i > 0 && !page_add(&page, "")) || !page_add(&page, wording->headline) ||
            page_add_lines(&page, wording->details) < wording->details->len ||
            page_add_lines(&page, wording->closing) < wording->closing->len)
            return NULL;
    }
    return page_text(&page);
}

static char *write_digest(const Page *title, Language language, const GPtrArray *wordings, const char *config_path)
{
    char *body = wordings->len <= title->limits->max_in_full ? write_in_full(title, wordings) : NULL;
    if (body)
        return body;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < wordings->len; i++)
        g_ptr_array_add(lines, ((const Wording *)wordings->pdata[i])->summary);
    g_autofree char *command = advice_list_command(config_path);
    g_autoptr(GPtrArray) closing = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(closing, phrase_text(language, SAY_ALL_OF_THEM, command, NULL));
    return fit(title, language, lines, closing);
}

/* Escaping can make a headline several times longer, so it is cut until it takes at most half of the room. */
static Page write_title(const TextLimits *limits, const char *headline)
{
    const size_t half = limits->max_bytes / 2;
    Page page = page_new(limits, half);
    g_autofree char *whole = g_strconcat("odsrecon ", headline, NULL);
    for (size_t bytes = strlen(whole); page.text->len == 0; bytes -= bytes / 4) {
        g_autofree char *line = text_line(whole, bytes);
        page_add(&page, line);
    }
    page.room += half;
    return page;
}

Letter *letter_compose(const Message *message, Language language, TextLimits limits)
{
    guint counts[RANKS] = {0};
    g_autoptr(GPtrArray) wordings = word_alerts(message, language, counts);
    const Wording *only = wordings->len == 1 ? wordings->pdata[0] : NULL;
    g_autofree char *headline = only ? g_strdup(only->headline) : digest_headline(language, counts);
    g_auto(Page) title = write_title(&limits, headline);

    Letter *letter = g_new0(Letter, 1);
    letter->title = page_text(&title);
    letter->body = only ? fit(&title, language, only->details, only->closing)
                        : write_digest(&title, language, wordings, message->config_path);
    return letter;
}

void letter_free(Letter *letter)
{
    if (!letter)
        return;
    g_free(letter->title);
    g_free(letter->body);
    g_free(letter);
}

char *letter_text(const Message *message, Language language, TextLimits limits)
{
    Letter *letter = letter_compose(message, language, limits);
    char *text = g_strconcat(letter->title, "\n", letter->body, NULL);
    letter_free(letter);
    return g_strchomp(text);
}
