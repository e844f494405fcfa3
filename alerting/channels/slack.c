#include "alerting/compose.h"
#include "alerting/post.h"
#include "common/text.h"

static char *escape(const char *text)
{
    g_autoptr(GString) out = g_string_new(text);
    g_string_replace(out, "&", "&amp;", 0);
    g_string_replace(out, "<", "&lt;", 0);
    g_string_replace(out, ">", "&gt;", 0);
    return text_break_links(out->str);
}

static const TextLimits limits = {.max_bytes = 3000, .escape = escape, .max_in_full = 3};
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

/* Slack looks for no mention, link or markup in plain_text. `text` is only what a notification shows. */
static SendOutcome send_slack(const Channel *channel, const Message *message, GError **error)
{
    g_autofree char *text = compose_plain_text(message, channel->language, limits);
    g_autofree char *people = mentions(message_mentions(channel, message));
    json_t *blocks =
        json_pack("[{ss s{ss ss sb}}]", "type", "section", "text", "type", "plain_text", "text", text, "emoji", false);
    if (*people)
        json_array_append_new(blocks, json_pack("{ss s{ss ss sb}}", "type", "section", "text", "type", "mrkdwn", "text",
                                                people, "verbatim", true));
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
