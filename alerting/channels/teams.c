#include "alerting/compose.h"
#include "alerting/post.h"
#include "common/text.h"

/* Each line costs some 70 bytes of card around it, so a text of short lines is held to a number of them as well. */
enum { MAX_LINES = 100 };

static const TextLimits limits = {.max_bytes = 7000, .escape = text_escape_chat, .max_in_full = 3};
static const ReplyRules rules = {0};

/* Markdown is not parsed in a TextRun. */
static json_t *plain_block(const char *text, bool bold)
{
    return json_pack("{ss ss* s[{ss ss ss*}]}", "type", "RichTextBlock", "spacing", bold ? NULL : "None", "inlines",
                     "type", "TextRun", "text", *text ? text : " ", "weight", bold ? "Bolder" : NULL);
}

static void add_mentions(json_t *card, char *const *people)
{
    if (!*people)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *entities = json_array();
    for (; *people; people++) {
        g_autofree char *tag = g_strdup_printf("<at>%s</at>", *people);
        g_string_append_printf(text, "%s ", tag);
        json_array_append_new(entities, json_pack("{ss ss s{ss ss}}", "type", "mention", "text", tag, "mentioned", "id",
                                                  *people, "name", *people));
    }
    json_array_append_new(json_object_get(card, "body"),
                          json_pack("{ss ss sb}", "type", "TextBlock", "text", text->str, "wrap", true));
    json_object_set_new(json_object_get(card, "msteams"), "entities", entities);
}

static void add_buttons(json_t *card, const GPtrArray *links)
{
    if (links->len == 0)
        return;
    json_t *actions = json_array();
    for (guint i = 0; i < links->len; i++) {
        const Field *link = links->pdata[i];
        g_autofree char *title = text_escape_chat(link->name);
        json_array_append_new(actions,
                              json_pack("{ss ss ss}", "type", "Action.OpenUrl", "title", title, "url", link->value));
    }
    json_object_set_new(card, "actions", actions);
}

static SendOutcome send_teams(const Channel *channel, const Message *message, GError **error)
{
    g_autoptr(ComposedText) composed = compose_text(message, channel->language, limits);
    g_auto(GStrv) lines = g_strsplit(composed->body, "\n", MAX_LINES);
    json_t *blocks = json_pack("[o]", plain_block(composed->title, true));
    for (char **line = lines; *line; line++)
        json_array_append_new(blocks, plain_block(*line, false));

    json_t *card = json_pack("{ss ss so s{ss}}", "type", "AdaptiveCard", "version", "1.2", "body", blocks, "msteams",
                             "width", "Full");
    add_buttons(card, composed->links);
    add_mentions(card, message_mentions(channel, message));
    json_t *body = json_pack("{ss s[{ss so}]}", "type", "message", "attachments", "contentType",
                             "application/vnd.microsoft.card.adaptive", "content", card);
    return post_json(channel, channel->url, body, &rules, error);
}

static bool check_teams(const Channel *channel, GError **error)
{
    if (channel->mention && g_strv_contains((const char *const *)channel->mention, MENTION_ALL))
        return FAIL(error, ERROR_USAGE, "Teams cannot mention everyone; list people by their sign-in names");
    return post_check(channel, error);
}

const ChannelType channel_teams = {
    .name = "teams",
    .settings = (const char *const[]){"mention", "group_wait", NULL},
    .takes_text = true,
    .rate_count = 4,
    .rate_span = G_TIME_SPAN_SECOND,
    .check = check_teams,
    .send = send_teams,
};
