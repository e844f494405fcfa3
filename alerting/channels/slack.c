#include "alerting/compose.h"
#include "alerting/post.h"
#include "common/text.h"

#include <string.h>

enum { MAX_BLOCK_BYTES = 3000 };

static char *escape_markup(const char *text)
{
    GString *out = g_string_new(text);
    g_string_replace(out, "&", "&amp;", 0);
    g_string_replace(out, "<", "&lt;", 0);
    g_string_replace(out, ">", "&gt;", 0);
    return g_string_free(out, FALSE);
}

static char *escape(const char *text)
{
    g_autofree char *escaped = escape_markup(text);
    return text_break_links(escaped);
}

static const TextLimits limits = {
    .max_bytes = MAX_BLOCK_BYTES, .escape = escape, .escape_url = escape_markup, .max_in_full = 3};
static const ReplyRules rules = {.body = "ok"};

static char *mentions(char *const *people)
{
    GString *text = g_string_new(NULL);
    for (; *people; people++) {
        if (g_str_equal(*people, MENTION_ALL) || g_str_equal(*people, "channel"))
            g_string_append(text, "<!channel> ");
        else if (g_str_equal(*people, "here"))
            g_string_append(text, "<!here> ");
        else
            g_string_append_printf(text, **people == 'S' ? "<!subteam^%s> " : "<@%s> ", *people);
    }
    return g_string_free(text, FALSE);
}

static json_t *markup_block(const char *text)
{
    return json_pack("{ss s{ss ss sb}}", "type", "section", "text", "type", "mrkdwn", "text", text, "verbatim", true);
}

static void add_links(json_t *blocks, const GPtrArray *links)
{
    for (guint i = 0; i < links->len; i++) {
        const Field *link = links->pdata[i];
        g_autofree char *url = escape_markup(link->value);
        g_autofree char *label = escape_markup(link->name);
        g_autofree char *markup = g_strdup_printf("<%s|%s>", url, label);
        if (strlen(markup) <= MAX_BLOCK_BYTES)
            json_array_append_new(blocks, markup_block(markup));
    }
}

/* Slack looks for no mention, link or markup in plain_text. `text` is only what a notification shows. */
static SendOutcome send_slack(const Channel *channel, const Message *message, GError **error)
{
    g_autoptr(ComposedText) composed = compose_text(message, channel->language, limits);
    g_autofree char *text = g_strchomp(g_strconcat(composed->title, "\n", composed->body, NULL));
    g_autofree char *people = mentions(message_mentions(channel, message));
    json_t *blocks =
        json_pack("[{ss s{ss ss sb}}]", "type", "section", "text", "type", "plain_text", "text", text, "emoji", false);
    add_links(blocks, composed->links);
    if (*people)
        json_array_append_new(blocks, markup_block(people));
    json_t *body =
        json_pack("{ss+ sb sb so}", "text", people, text, "mrkdwn", false, "unfurl_links", false, "blocks", blocks);
    return post_json(channel, channel->url, body, &rules, error);
}

const ChannelType channel_slack = {
    .name = "slack",
    .settings = (const char *const[]){"mention", "group_wait", NULL},
    .takes_text = true,
    .rate_count = 1,
    .rate_span = G_TIME_SPAN_SECOND,
    .check = post_check,
    .send = send_slack,
};
